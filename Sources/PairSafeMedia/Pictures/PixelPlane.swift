/// Rows of red, green and blue that someone else owns.
struct PixelPlane {
    let start: UnsafePointer<UInt8>
    let size: Extent
    let stride: Int

    func part(_ region: Region) -> PixelPlane {
        PixelPlane(start: start + region.top * stride + region.left * 3, size: region.size, stride: stride)
    }

    /// Averages the pixels that fall on each new one.
    func shrunk(to box: Extent) -> Bitmap {
        let target = size.shrunk(to: box)
        let edges = (0...target.width).map { $0 * size.width / target.width }
        return Bitmap(target) { pixels in
            for row in 0..<target.height {
                let line = pixels + row * target.width * 3
                guard target != size else {
                    line.update(from: start + row * stride, count: size.width * 3)
                    continue
                }
                let rows = row * size.height / target.height..<(row + 1) * size.height / target.height
                for column in 0..<target.width {
                    average(columns: edges[column]..<edges[column + 1], rows: rows, into: line + column * 3)
                }
            }
        }
    }

    private func average(columns: Range<Int>, rows: Range<Int>, into pixel: UnsafeMutablePointer<UInt8>) {
        var (red, green, blue) = (0, 0, 0)
        for y in rows {
            var next = start + y * stride + columns.lowerBound * 3
            for _ in columns {
                (red, green, blue) = (red &+ Int(next[0]), green &+ Int(next[1]), blue &+ Int(next[2]))
                next += 3
            }
        }
        let share = 1 / Double(columns.count * rows.count)
        pixel[0] = UInt8(Double(red) * share + 0.5)
        pixel[1] = UInt8(Double(green) * share + 0.5)
        pixel[2] = UInt8(Double(blue) * share + 0.5)
    }
}
