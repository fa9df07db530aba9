import PairSafe
import PairSafeSandbox

/// Why a picture could not be decoded.
package enum DecodingFailure: UInt32, Error {
    case malformed = 1
    case tooManyPixels
    case needsLibheif, needsRecentLibheif, needsHEICDecoder, needsAVIFDecoder
    case unsupportedByLibheif, overLibheifLimit

    package var explained: PairSafeError {
        switch self {
        case .malformed:
            return .undecodable
        case .tooManyPixels:
            let (jpeg, other) = (Decoders.mostJPEGPixels / 1_000_000, Decoders.mostPixels / 1_000_000)
            return PairSafeError(
                .failed, "too-large", "It has too many pixels: the limit is \(other) million, or \(jpeg) for a JPEG.")
        case .needsLibheif:
            return .missing("libheif", from: .libheif)
        case .needsRecentLibheif:
            return PairSafeError(
                .failed, .oldLibrary,
                "This machine's libheif is too old: photos from iOS 18 and later need version 1.18. "
                    + OptionalPart.recentLibheif.remedy)
        case .needsHEICDecoder:
            return .missing("libheif's decoder for HEIC", from: .heicDecoder)
        case .needsAVIFDecoder:
            return .missing("libheif's decoder for AVIF", from: .avifDecoder)
        case .unsupportedByLibheif:
            return PairSafeError(
                .failed, .undecodable, "It uses a feature or a codec that this machine's libheif lacks.")
        case .overLibheifLimit:
            return PairSafeError(.failed, "too-large", "It is past one of libheif's limits on size.")
        }
    }
}

extension PairSafeError {
    package static let undecodable: PairSafeError = PairSafeError(
        .failed, .undecodable, "It is cut short, malformed or protected, or needs over 1 GiB of memory to decode.")
}
