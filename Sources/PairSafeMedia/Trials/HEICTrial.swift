import CGLib
import PairSafe

/// Decodes two small HEIC pictures as viewing does.
enum HEICTrial {
    private static let side: Int = 64
    /// A red square, from heif-enc.
    private static let plain: String = """
        AAAAGGZ0eXBoZWljAAAAAG1pZjFoZWljAAABLW1ldGEAAAAAAAAAIWhkbHIAAAAAAAAAAHBpY3QAAAAAAAAAAAAAAAAAAAAADnBpdG0AAAAA \
        AAEAAAAeaWxvYwAAAABEAAABAAEAAAABAAABTQAAABkAAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABodmMxAAAAALFpcHJwAAAAlGlw \
        Y28AAAB4aHZjQwEDcAAAAAAAAAAAAB7wAPz9+PgAAA8DIAABABhAAQwB//8DcAAAAwCQAAADAAADAB66AkAhAAEAK0IBAQNwAAADAJAAAAMA \
        AAMAHqAggQWW6kkprm4EBAwIAAADAAgAAAMACEAiAAEAB0QBwXKwIkAAAAAUaXNwZQAAAAAAAABAAAAAQAAAABVpcG1hAAAAAAAAAAEAAQKB \
        AgAAACFtZGF0AAAAFSgBrxmA93yFN//xGV/0B6/3QFeLRw==
        """
    /// The same, with EXIF data that also describes a tone map, as in photos from iOS 18.
    private static let toneMapped: String = """
        AAAAGGZ0eXBoZWljAAAAAG1pZjFoZWljAAABj21ldGEAAAAAAAAAIWhkbHIAAAAAAAAAAHBpY3QAAAAAAAAAAAAAAAAAAAAADnBpdG0AAAAA \
        AAEAAAA6aWxvYwAAAABEAAADAAEAAAABAAABrwAAABkAAgAAAAEAAAHIAAAAEgADAAAAAQAAAdoAAAAIAAAATWlpbmYAAAAAAAMAAAAVaW5m \
        ZQIAAAAAAQAAaHZjMQAAAAAVaW5mZQIAAAEAAgAARXhpZgAAAAAVaW5mZQIAAAAAAwAAdG1hcAAAAACxaXBycAAAAJRpcGNvAAAAeGh2Y0MB \
        A3AAAAAAAAAAAAAe8AD8/fj4AAAPAyAAAQAYQAEMAf//A3AAAAMAkAAAAwAAAwAeugJAIQABACtCAQEDcAAAAwCQAAADAAADAB6gIIEFlupJ \
        Ka5uBAQMCAAAAwAIAAADAAhAIgABAAdEAcFysCJAAAAAFGlzcGUAAAAAAAAAQAAAAEAAAAAVaXBtYQAAAAAAAAABAAECgQIAAAAcaXJlZgAA \
        AAAAAAAQY2RzYwACAAIAAQADAAAAO21kYXQAAAAVKAGvGYD3fIU3//EZX/QHr/dAV4tHAAAAAE1NACoAAAAIAAAAAAAAAAAAAAAAAAA=
        """

    static func run() -> Finding {
        for (sample, failing) in [(plain, "No HEIC photo"), (toneMapped, "No photo from a recent iPhone")] {
            do {
                _ = try ConfinedDecoder().picture(in: content(sample), Framing(within: Extent(side, side)))
            } catch {
                return Finding(.heic, .warning, "\(failing) can be shown.", advice: reasonForDoctor(error))
            }
        }
        return Finding(.heic, .ok, "HEIC photos are decoded, those from iOS 18 too.")
    }

    private static func content(_ base64: String) -> ContentInMemory {
        var count: gsize = 0
        let bytes = g_base64_decode(base64, &count)
        defer { g_free(bytes) }
        return ContentInMemory(taking: Array(UnsafeBufferPointer(start: bytes, count: Int(count))))
    }
}
