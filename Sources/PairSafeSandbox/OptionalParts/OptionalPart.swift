import PairSafe

/// Something of the system's that only some commands need, and how to get it.
package enum OptionalPart: CaseIterable, Sendable {
    case mpv, ffmpeg, poppler, tesseract, tesseractLanguage, fuse, zbar
    case libheif, recentLibheif, heicDecoder, avifDecoder
    case libvips, libraw, libmpv, libarchive, popplerLibrary, exiftool
    /// libx264 for recording, and the decoders that some systems leave out for their patents.
    case videoCodecs

    package var remedy: String { remedy(on: .current) }

    /// One sentence. It may end in a command, and then has no full stop.
    package func remedy(on system: Distribution) -> String {
        let fusion = "Turn on the repository RPM Fusion, and run: sudo dnf"
        return switch (self, system) {
        case (.recentLibheif, .debian):
            "Debian 13 has it. On Debian 12, turn on backports and run: sudo apt install -t bookworm-backports libheif1"
        case (.recentLibheif, .ubuntu): "Ubuntu has it from release 24.10 on, so upgrade to 26.04."
        case (.recentLibheif, .fedora): "Run: sudo dnf upgrade libheif"
        case (.recentLibheif, .arch): "Run: sudo pacman -Syu"
        case (.recentLibheif, .other): "Upgrade your system's libheif."
        case (.heicDecoder, .fedora): "\(fusion) install libheif-freeworld"
        case (.videoCodecs, .fedora): "\(fusion) swap ffmpeg-free ffmpeg --allowerasing"
        case (.videoCodecs, .other): "Install a full build of ffmpeg."
        case (.libheif, .ubuntu): "Run: sudo apt install libheif1 libheif-plugin-libde265"
        case (_, .debian), (_, .ubuntu): "Run: sudo apt install \(packages.debian)"
        case (_, .fedora): "Run: sudo dnf install \(packages.fedora)"
        case (_, .arch): "Run: sudo pacman -S \(packages.arch)"
        case (_, .other): "Install your system's package for it, which Debian calls \(packages.debian)."
        }
    }

    private var packages: (debian: String, fedora: String, arch: String) {
        switch self {
        case .mpv: (debian: "mpv", fedora: "mpv", arch: "mpv")
        case .ffmpeg, .videoCodecs: (debian: "ffmpeg", fedora: "ffmpeg-free", arch: "ffmpeg")
        case .poppler: (debian: "poppler-utils", fedora: "poppler-utils", arch: "poppler")
        case .tesseract: (debian: "tesseract-ocr", fedora: "tesseract", arch: "tesseract tesseract-data-eng")
        case .tesseractLanguage:
            (debian: "tesseract-ocr-eng", fedora: "tesseract-langpack-eng", arch: "tesseract-data-eng")
        case .fuse: (debian: "fuse3", fedora: "fuse3", arch: "fuse3")
        case .zbar: (debian: "zbar-tools", fedora: "zbar", arch: "zbar")
        case .libheif, .recentLibheif: (debian: "libheif1", fedora: "libheif", arch: "libheif")
        case .heicDecoder: (debian: "libheif-plugin-libde265", fedora: "libheif-freeworld", arch: "libde265")
        case .libvips: (debian: "libvips42", fedora: "vips vips-jxl vips-magick", arch: "libvips libjxl imagemagick")
        case .libraw: (debian: "libraw-bin", fedora: "LibRaw", arch: "libraw")
        case .libmpv: (debian: "libmpv2", fedora: "mpv-libs", arch: "mpv")
        case .libarchive: (debian: "libarchive13", fedora: "libarchive", arch: "libarchive")
        case .popplerLibrary: (debian: "libpoppler-glib8", fedora: "poppler-glib", arch: "poppler-glib")
        case .exiftool: (debian: "libimage-exiftool-perl", fedora: "perl-Image-ExifTool", arch: "perl-image-exiftool")
        case .avifDecoder: (debian: "libheif-plugin-dav1d", fedora: "libheif", arch: "aom")
        }
    }
}

extension PairSafeError {
    package static func missing(_ name: String, from part: OptionalPart) -> PairSafeError {
        PairSafeError(.failed, .missingProgram, "This needs \(name), which is not installed. \(part.remedy)")
    }

    /// True if the item may well be good, and can be read once this machine has what it lacks.
    package var isLackOfThisMachine: Bool {
        [.missingProgram, .oldLibrary, .noConfinement, .cannotStart].contains(cause)
    }
}
