import Glibc
import PairSafe
import PairSafeBrowsing
import PairSafeMedia
import PairSafeWire

extension Pixels {
    init(_ bitmap: Bitmap) {
        self.init()
        (width, height) = (bitmap.size.width, bitmap.size.height)
        bytes = bitmap.withPixels { Parcel(copying: UnsafeRawBufferPointer(start: $0, count: bitmap.size.area * 3)) }
    }

    static func qrCode(of text: String) -> Pixels? {
        guard let code = QRModules(of: text) else { return nil }
        let (scale, side) = (5, (code.width + 2 * QRModules.quietZone) * 5)
        return Pixels(
            Bitmap(Extent(side, side)) { pixels in
                for index in 0..<side * side * 3 {
                    let (column, row) = (index / 3 % side / scale, index / 3 / side / scale)
                    pixels[index] = code.isDark(column - QRModules.quietZone, row - QRModules.quietZone) ? 0 : 255
                }
            })
    }
}

/// A name as one line of text, in which nothing is hidden or reorders the rest.
func shown(_ name: some Collection<UInt8>) -> String { escapingHiddenCharacters(readable(Array(name))) }

extension Item {
    var shownName: String { shown(ItemTree.baseName(of: name)) }
}

/// One item by its name, and more by their number.
func described(_ items: [Item]) -> String {
    items.count == 1 ? items[0].shownName : trCount("%s item", "%s items", items.count)
}

/// In the person's language.
func spelled(_ date: DateTaken?, as format: String) -> String {
    guard var time = date.map({ time_t($0.seconds) }) else { return "" }
    var (parts, text) = (tm(), [UInt8](repeating: 0, count: 128))
    gmtime_r(&time, &parts)
    let count = strftime(&text, text.count, format, &parts)
    return String(decoding: text.prefix(count), as: UTF8.self)
}

func spelled(_ secondsSince1970: Int64) -> String {
    spelled(DateTaken(secondsSince1970: secondsSince1970), as: "%-d %B %Y, %H:%M")
}
