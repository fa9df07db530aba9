import CDecoders
import Glibc

/// What a picture's numbers mean. Little CMS turns them into sRGB, which ordinary screens show.
enum ColourSpace {
    case standard
    case profile([UInt8])
    /// The numbers of ITU-T H.273, which HEIF, PNG and video use.
    case coded(primaries: Int, transfer: Int)

    static let bt2020: Int = 9
    static let displayP3: Int = 12
    private static let primaries: [Int: [Double]] = [
        bt2020: [0.708, 0.292, 0.170, 0.797, 0.131, 0.046], displayP3: [0.680, 0.320, 0.265, 0.690, 0.150, 0.060],
    ]
    private static let usualPrimaries: [Double] = [0.64, 0.33, 0.30, 0.60, 0.15, 0.06]
    private static let curveTags: [cmsTagSignature] = [cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag]

    init(profile bytes: UnsafeRawPointer?, count: Int) {
        self = bytes.map { .profile(Array(UnsafeRawBufferPointer(start: $0, count: count))) } ?? .standard
    }

    /// A profile that is broken, or is for other pixels, changes nothing.
    func converted(_ bitmap: Bitmap) -> Bitmap {
        bitmap.withPixels { convert($0, size: bitmap.size, from: LCMS_RGB) } ?? bitmap
    }

    func convert(_ pixels: UnsafeRawPointer, size: Extent, from format: cmsUInt32Number) -> Bitmap? {
        guard let source = open() else { return nil }
        let screen = cmsCreate_sRGBProfile()
        defer { for profile in [source, screen] { cmsCloseProfile(profile) } }
        let (intent, flags) = (UInt32(INTENT_RELATIVE_COLORIMETRIC), UInt32(cmsFLAGS_BLACKPOINTCOMPENSATION))
        guard let transform = cmsCreateTransform(source, format, screen, LCMS_RGB, intent, flags) else { return nil }
        defer { cmsDeleteTransform(transform) }
        return Bitmap(size) { cmsDoTransform(transform, pixels, $0, UInt32(size.area)) }
    }

    private func open() -> cmsHPROFILE? {
        switch self {
        case .standard:
            return nil
        case .coded(let primaries, let transfer):
            let range = HighRange(rawValue: transfer)
            guard range != nil || Self.primaries[primaries] != nil else { return nil }
            return Self.profile(with: Self.primaries[primaries] ?? Self.usualPrimaries, range: range)
        case .profile(let bytes):
            guard let profile = cmsOpenProfileFromMem(bytes, UInt32(clamping: bytes.count)) else { return nil }
            if let curve = cmsReadTag(profile, cmsSigGreenTRCTag),
                let range = HighRange(lightAtHalf: cmsEvalToneCurveFloat(OpaquePointer(curve), 0.5))
            {
                Self.withCurve(for: range) {
                    for tag in Self.curveTags { cmsWriteTag(profile, tag, UnsafeRawPointer($0)) }
                }
            }
            return profile
        }
    }

    private static func profile(with places: [Double], range: HighRange?) -> cmsHPROFILE? {
        let colours = [0, 2, 4].map { cmsCIExyY(x: places[$0], y: places[$0 + 1], Y: 1) }
        var white = cmsCIExyY(x: 0.3127, y: 0.3290, Y: 1)
        var triple = cmsCIExyYTRIPLE(Red: colours[0], Green: colours[1], Blue: colours[2])
        return withCurve(for: range) { cmsCreateRGBProfile(&white, &triple, [$0, $0, $0]) }
    }

    private static func withCurve<Value>(for range: HighRange?, _ body: (OpaquePointer?) -> Value) -> Value {
        let table = range.map { range in (0...255).map { Float(range.lightOnScreen(for: Double($0) / 255)) } }
        let sRGB: [Double] = [2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045]
        let curve =
            table.map { cmsBuildTabulatedToneCurve16(nil, 256, $0.map { UInt16($0 * 65_535) }) }
            ?? cmsBuildParametricToneCurve(nil, 4, sRGB)
        defer { cmsFreeToneCurve(curve) }
        return body(curve)
    }
}

/// The two ways in which HDR stores light, from ITU-R BT.2100.
enum HighRange: Int {
    case perceptual = 16
    case hybrid = 18

    /// In candela a square metre: how bright HDR shows white paper.
    private static let paperWhite: Double = 203
    /// Light up to this share of white is left alone.
    private static let knee: Double = 0.6

    /// An ICC profile names neither, but no ordinary curve is nearly as dark in its middle.
    init?(lightAtHalf light: Float) {
        switch light {
        case 0.005..<0.015: self = .perceptual
        case 0.04..<0.09: self = .hybrid
        default: return nil
        }
    }

    /// From 0 to 1. Highlights are squeezed into what is left above the knee, and not cut off.
    func lightOnScreen(for signal: Double) -> Double {
        let (light, room) = (candela(for: signal) / Self.paperWhite, 1 - Self.knee)
        return light <= Self.knee ? light : Self.knee + room * (light - Self.knee) / (light - Self.knee + room)
    }

    private func candela(for signal: Double) -> Double {
        switch self {
        case .perceptual:
            let root = pow(signal, 1 / 78.84375)
            return 10_000 * pow(max(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root), 16_384.0 / 2_610)
        case .hybrid:
            let scene =
                signal <= 0.5 ? signal * signal / 3 : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
            return 1_000 * pow(scene, 1.2)
        }
    }
}
