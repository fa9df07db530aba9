import CQREncode

/// The squares of a QR code, from libqrencode.
package struct QRModules {
    /// The light border that the standard asks for.
    package static let quietZone: Int = 4

    package let width: Int
    private let modules: [UInt8]

    package init?(of text: String) {
        guard let code = QRcode_encodeString(text, 0, QR_ECLEVEL_H, QR_MODE_8, 1) else { return nil }
        defer { QRcode_free(code) }
        width = Int(code.pointee.width)
        modules = Array(UnsafeBufferPointer(start: code.pointee.data, count: width * width))
    }

    /// All around the code is light.
    package func isDark(_ column: Int, _ row: Int) -> Bool {
        (0..<width).contains(column) && (0..<width).contains(row) && modules[row * width + column] & 1 == 1
    }
}
