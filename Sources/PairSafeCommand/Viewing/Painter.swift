import CChafa
import Glibc
import PairSafeMedia
import PairSafeSystem

/// Turns pixels into what a terminal draws, with libchafa. It only ever sees pixels, never an item's own bytes.
struct Painter: Hashable, Sendable {
    enum Method: Hashable, Sendable {
        case kitty, sixel, iTerm2
        case blocks(Colours)
    }

    enum Colours: Hashable, Sendable { case none, sixteen, indexed, direct }

    var method: Method
    /// A cell's size in pixels.
    var cell: Extent
    /// The largest sixel picture that the terminal takes.
    var sixelLimit: Extent = Picture.largest
    /// The longest sequence that the terminal takes. A picture is drawn smaller until it fits.
    var mostBytes: Int = .max

    init(method: Method, cell: Extent) {
        self.method = method
        self.cell = cell
    }

    /// The pixels that are worth decoding for a box of cells.
    func resolution(for box: Extent) -> Extent {
        let full = pixels(in: box)
        guard case .blocks = method else { return full }
        // A block character shows two colours and one edge, so four pixels across are plenty.
        return full.shrunk(to: Extent(box.width * 4, full.height))
    }

    /// Draws the bitmap as large as the box of cells allows.
    func paint(_ bitmap: Bitmap, in box: Extent) -> Painting {
        WipingAllocator.during { paintShortEnough(bitmap, in: box) }
    }

    private func paintShortEnough(_ bitmap: Bitmap, in box: Extent) -> Painting {
        var painting = paint(bitmap, filling: box)
        while painting.byteCount > mostBytes, painting.cells.area > 1 {
            // The length goes by the area.
            let scale = 0.95 * (Double(mostBytes) / Double(painting.byteCount)).squareRoot()
            let (width, height) = (Double(painting.cells.width) * scale, Double(painting.cells.height) * scale)
            painting = paint(bitmap, filling: Extent(max(1, Int(width)), max(1, Int(height))))
        }
        return painting
    }

    private func paint(_ bitmap: Bitmap, filling box: Extent) -> Painting {
        let shown = bitmap.size.scaled(to: pixels(in: box))
        let cells = Extent(
            min(box.width, max(1, (shown.width + cell.width / 2) / cell.width)),
            min(box.height, max(1, (shown.height + cell.height / 2) / cell.height)))
        let configuration = configuration(for: cells)
        let canvas = chafa_canvas_new(configuration)
        let sequences = chafa_term_db_get_fallback_info(chafa_term_db_get_default())
        defer {
            chafa_term_info_unref(sequences)
            chafa_canvas_unref(canvas)
            chafa_canvas_config_unref(configuration)
        }
        draw(bitmap, on: canvas)
        return Painting(cells: cells, text: chafa_canvas_print(canvas, sequences))
    }

    /// libchafa 1.12 skews a picture unless each row starts at a multiple of four bytes.
    private func draw(_ bitmap: Bitmap, on canvas: OpaquePointer?) {
        let (size, length) = (bitmap.size, bitmap.size.width * 3)
        let stride = (length + 3) / 4 * 4
        let rows = ContentInMemory(capacity: stride * size.height) { rows in
            bitmap.withPixels { pixels in
                for row in 0..<size.height {
                    rows.baseAddress?.advanced(by: row * stride).copyMemory(
                        from: pixels + row * length, byteCount: length)
                }
            }
            return rows.count
        }
        rows.withBytes {
            chafa_canvas_draw_all_pixels(
                canvas, CHAFA_PIXEL_RGB8, $0.assumingMemoryBound(to: UInt8.self).baseAddress, Int32(size.width),
                Int32(size.height), Int32(stride))
        }
    }

    private func pixels(in box: Extent) -> Extent {
        let limit = method == .sixel ? sixelLimit : Picture.largest
        func side(_ cells: Int, _ length: Int, _ limit: Int) -> Int { max(1, min(cells, limit / length)) * length }
        return Extent(side(box.width, cell.width, limit.width), side(box.height, cell.height, limit.height))
    }

    private func configuration(for cells: Extent) -> OpaquePointer? {
        _ = Self.setUp
        let configuration = chafa_canvas_config_new()
        chafa_canvas_config_set_geometry(configuration, Int32(cells.width), Int32(cells.height))
        chafa_canvas_config_set_cell_geometry(configuration, Int32(cell.width), Int32(cell.height))
        chafa_canvas_config_set_optimizations(configuration, CHAFA_OPTIMIZATION_REUSE_ATTRIBUTES)
        switch method {
        case .kitty: chafa_canvas_config_set_pixel_mode(configuration, CHAFA_PIXEL_MODE_KITTY)
        case .sixel: chafa_canvas_config_set_pixel_mode(configuration, CHAFA_PIXEL_MODE_SIXELS)
        case .iTerm2: chafa_canvas_config_set_pixel_mode(configuration, CHAFA_PIXEL_MODE_ITERM2)
        case .blocks(let colours):
            chafa_canvas_config_set_canvas_mode(configuration, colours.mode)
            let symbols = chafa_symbol_map_new()
            defer { chafa_symbol_map_unref(symbols) }
            // Unicode's "Block Elements" less the three shades: nearly every font has them.
            for range: ClosedRange<UInt32> in [0x20...0x20, 0x2580...0x2590, 0x2594...0x259f] {
                chafa_symbol_map_add_by_range(symbols, range.lowerBound, range.upperBound)
            }
            chafa_canvas_config_set_symbol_map(configuration, symbols)
        }
        return configuration
    }

    /// libchafa makes its tables on first use, which two threads must not do at once.
    private static let setUp: Void = {
        chafa_canvas_unref(chafa_canvas_new(nil))
        _ = chafa_term_db_get_default()
    }()
}

extension Painter.Colours {
    fileprivate var mode: ChafaCanvasMode {
        switch self {
        case .none: CHAFA_CANVAS_MODE_FGBG
        case .sixteen: CHAFA_CANVAS_MODE_INDEXED_16
        case .indexed: CHAFA_CANVAS_MODE_INDEXED_240
        case .direct: CHAFA_CANVAS_MODE_TRUECOLOR
        }
    }
}

/// A picture as bytes for a terminal, wiped on release.
final class Painting: Equatable, @unchecked Sendable {
    let cells: Extent
    private let text: UnsafeMutablePointer<GString>?

    fileprivate init(cells: Extent, text: UnsafeMutablePointer<GString>?) {
        self.cells = cells
        self.text = text
    }

    deinit {
        guard let text else { return }
        explicit_bzero(text.pointee.str, Int(text.pointee.len))
        g_string_free(text, 1)
    }

    var byteCount: Int { Int(text?.pointee.len ?? 0) }

    static func == (one: Painting, other: Painting) -> Bool { one === other }

    /// Each part is written with the cursor at the start of its row. Only blocks have more than one.
    func forEachRow(_ body: (_ row: Int, _ bytes: UnsafeRawBufferPointer) -> Void) {
        defer { withExtendedLifetime(self) {} }
        var rest = UnsafeRawBufferPointer(start: text?.pointee.str, count: Int(text?.pointee.len ?? 0))
        var row = 0
        while let start = rest.baseAddress, !rest.isEmpty {
            let length = memchr(start, 0x0a, rest.count).map { UnsafeRawPointer($0) - start } ?? rest.count
            body(row, UnsafeRawBufferPointer(start: start, count: length))
            (rest, row) = (UnsafeRawBufferPointer(rebasing: rest.dropFirst(length + 1)), row + 1)
        }
    }
}
