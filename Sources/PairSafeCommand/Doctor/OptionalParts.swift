import Glibc
import PairSafe
import PairSafeMedia
import PairSafeSystem

/// What only some commands need.
enum OptionalParts {
    private static let programs: [(name: String, package: String, purpose: String)] = [
        ("mpv", "mpv", "playing video and sound"),
        ("ffmpeg", "ffmpeg", "capture"),
        ("pdftoppm", "poppler-utils", "viewing and searching PDFs"),
        ("tesseract", "tesseract-ocr", "searching scans and photos"),
        ("fusermount3", "fuse3", "mount"),
        ("zbarimg", "zbar-tools", "move send --scan"),
    ]

    static func check() -> [Finding] {
        var (present, findings) = ([String](), [Finding]())
        func note(_ name: String, isPresent: Bool, package: String, purpose: String) {
            guard !isPresent else { return present.append(name) }
            findings.append(
                Finding(
                    .programs, .warning, "\(name) is missing. Only \(purpose) needs it.",
                    advice: "On Debian, run: sudo apt install \(package)"))
        }
        for (name, package, purpose) in programs {
            let isPresent = (try? PairSafeMedia.Program(name, package: package)) != nil
            note(name, isPresent: isPresent, package: package, purpose: purpose)
        }
        note(
            "libheif", isPresent: dlopen("libheif.so.1", RTLD_LAZY) != nil, package: "libheif1", purpose: "viewing HEIC"
        )
        if present.contains("fusermount3"),
            (try? Rights(of: Array("/dev/fuse".utf8))).map({ $0.refusal == nil }) != true
        {
            findings.append(
                Finding(
                    .programs, .warning, "/dev/fuse cannot be used. Only mount needs it.",
                    advice: "Run \"sudo modprobe fuse\"; in a container, pass the device in."))
        }
        return (present.isEmpty ? [] : [Finding(.programs, .ok, "Found \(present.joined(separator: ", ")).")])
            + findings
    }
}
