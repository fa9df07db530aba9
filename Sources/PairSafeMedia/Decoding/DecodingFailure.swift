import PairSafe
import PairSafeSandbox

/// Why a file could not be decoded.
package enum DecodingFailure: UInt32, Error {
    case malformed = 1
    case tooManyPixels
    case needsLibheif, needsRecentLibheif, needsHEICDecoder, needsAVIFDecoder
    case unsupportedByLibheif, overLibheifLimit
    case needsLibvips, unknownToLibvips, needsLibraw, unknownToLibraw, needsLibmpv, noFrame
    case needsPopplerLibrary, wrongPassword, needsLibarchive, notADocument, unpacksTooLarge

    init(inAnswer code: UInt8?) { self = code.flatMap { DecodingFailure(rawValue: UInt32($0)) } ?? .malformed }

    package var explained: PairSafeError {
        switch self {
        case .malformed:
            return .undecodable
        case .tooManyPixels:
            let (most, fewer) = (StoredPicture.mostPixels / 1_000_000, StoredPicture.mostPixelsAtOnce / 1_000_000)
            return PairSafeError(
                .failed, "too-large",
                "It has too many pixels: the limit is \(most) million, or \(fewer) for PNG, WebP and GIF.")
        case .needsLibvips:
            return .missing("libvips", from: .libvips)
        case .unknownToLibvips:
            return PairSafeError(
                .failed, .undecodable, "It is malformed, or in a format that this machine's libvips lacks.")
        case .needsLibraw:
            return .missing("LibRaw", from: .libraw)
        case .unknownToLibraw:
            return PairSafeError(
                .failed, .undecodable, "It is cut short, or from a camera that this machine's LibRaw lacks.")
        case .needsLibmpv:
            return .missing("libmpv", from: .libmpv)
        case .noFrame:
            return PairSafeError(
                .failed, .undecodable, "It is cut short, has no picture, or needs a codec that this machine lacks.")
        case .needsPopplerLibrary:
            return .missing("poppler's library", from: .popplerLibrary)
        case .wrongPassword:
            return PairSafeError(.failed, .needsPassword, "That is not its password.")
        case .needsLibarchive:
            return .missing("libarchive", from: .libarchive)
        case .notADocument:
            return .unknownKind
        case .unpacksTooLarge:
            return PairSafeError(.failed, "too-large", "Its text unpacks to more than the limit of 256 MiB.")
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
        .failed, .undecodable, "It is cut short, malformed or protected, or needs too much memory to decode.")
    package static let unknownKind: PairSafeError = PairSafeError(
        .failed, .unknownKind, "It is not a picture, document, text, video or sound known here.")
}
