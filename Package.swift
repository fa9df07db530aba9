// swift-tools-version: 6.2
import PackageDescription

/// Takes the library's static archive if the Makefile has named that, for a program that runs on other systems.
func library(_ name: String) -> LinkerSetting {
    let archive = "lib\(name).a"
    let isLinkedIn = (Context.environment["PAIRSAFE_LINKED_IN"] ?? "").split(separator: "\n").contains {
        $0.hasSuffix(archive)
    }
    return .linkedLibrary(isLinkedIn ? ":" + archive : name)
}

let package = Package(
    name: "pairsafe",
    products: [
        .library(name: "PairSafe", targets: ["PairSafe"]),
        .executable(name: "pairsafe", targets: ["PairSafeCommand"]),
    ],
    targets: [
        .target(name: "PairSafeWordlist", path: "Wordlist", exclude: ["README.md", "check.py"]),
        .testTarget(name: "WordlistTests", dependencies: ["PairSafeWordlist"]),

        .target(name: "CLinux"),
        .target(name: "CTPM"),
        .target(name: "PairSafeSystem", dependencies: ["CLinux", "CTPM"]),

        .target(name: "CAvahi", linkerSettings: [.linkedLibrary("avahi-common")]),
        .target(name: "PairSafeNetwork", dependencies: ["CAvahi", "PairSafeSystem"]),
        .testTarget(name: "NetworkTests", dependencies: ["PairSafeNetwork", "PairSafeSystem"]),

        .target(name: "PairSafeBase"),
        .systemLibrary(name: "CSodium"),
        .systemLibrary(name: "CLibcrypto"),
        .systemLibrary(name: "CXXHash"),
        .systemLibrary(name: "CUTF8Proc"),
        .systemLibrary(name: "CGFShare"),
        .target(
            name: "PairSafeCrypto",
            dependencies: ["CGFShare", "CSodium", "CLibcrypto", "CXXHash", "CUTF8Proc", "PairSafeBase"],
            linkerSettings: [library("utf8proc")]),
        .target(name: "PairSafeProtocol", dependencies: ["PairSafeCrypto", "PairSafeWordlist"]),
        .target(name: "PairSafeStore", dependencies: ["PairSafeCrypto", "PairSafeSystem"]),
        .target(name: "TestSupport", dependencies: ["PairSafeCrypto"], path: "Tests/TestSupport"),
        .testTarget(name: "CryptoTests", dependencies: ["PairSafeCrypto", "TestSupport"]),
        .testTarget(name: "ProtocolTests", dependencies: ["PairSafeCrypto", "PairSafeProtocol", "TestSupport"]),
        .testTarget(
            name: "StoreTests", dependencies: ["PairSafeCrypto", "PairSafeStore", "PairSafeSystem", "TestSupport"]),
        .target(
            name: "PairSafe",
            dependencies: [
                "PairSafeCrypto", "PairSafeNetwork", "PairSafeProtocol", "PairSafeStore", "PairSafeSystem",
                "PairSafeWordlist",
            ]),
        .testTarget(name: "APITests", dependencies: ["PairSafe", "PairSafeBrowsing"]),
        .target(name: "CSimulation", path: "Tests/CSimulation", linkerSettings: [.linkedLibrary("sodium")]),
        .testTarget(name: "SimulationTests", dependencies: ["CSimulation", "PairSafe"]),

        .systemLibrary(name: "CEditLine"),
        .systemLibrary(name: "CQREncode"),
        .executableTarget(
            name: "PairSafeCommand",
            dependencies: [
                "CEditLine", "CQREncode", "CChafa", "PairSafe", "PairSafeBrowsing", "PairSafeMedia", "PairSafeSandbox",
                "PairSafeSystem",
            ]),
        .testTarget(name: "CommandTests", dependencies: ["PairSafe", "PairSafeCommand", "TestSupport"]),

        .target(name: "CConfinement", linkerSettings: [.linkedLibrary("seccomp")]),
        .systemLibrary(name: "CGLib", pkgConfig: "glib-2.0"),
        .target(
            name: "PairSafeSandbox", dependencies: ["CConfinement", "CGLib", "CLinux", "PairSafe", "PairSafeSystem"]),
        .target(name: "CFuse"),
        .target(name: "CTextEncoding", linkerSettings: ["icui18n", "icuuc"].map(library)),
        .systemLibrary(name: "CZxcvbn"),
        .testTarget(name: "StreamTests", dependencies: ["PairSafeCommand", "PairSafeSandbox"]),
        .systemLibrary(name: "CChafa", pkgConfig: "chafa"),
        .target(
            name: "CDecoders",
            linkerSettings: ["exif", "gif", "spng", "turbojpeg", "webp", "webpdemux"].map(library)),
        .target(
            name: "PairSafeMedia",
            dependencies: [
                "CDecoders", "CFuse", "CLinux", "CTextEncoding", "CZxcvbn", "PairSafe", "PairSafeSandbox",
                "PairSafeSystem",
            ]),
        .target(name: "PairSafeBrowsing", dependencies: ["CUTF8Proc", "PairSafe", "PairSafeMedia", "PairSafeSandbox"]),
        .testTarget(name: "PictureTests", dependencies: ["PairSafeCommand", "PairSafeMedia", "TestSupport"]),
    ],
    swiftLanguageModes: [.v6]
)
