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
        .testTarget(name: "SimulationTests", dependencies: ["CSimulation", "PairSafe", "TestSupport"]),

        .systemLibrary(name: "CEditLine"),
        .systemLibrary(name: "CQREncode"),
        .executableTarget(
            name: "PairSafeCommand",
            dependencies: [
                "CEditLine", "CChafa", "PairSafe", "PairSafeBrowsing", "PairSafeEngine", "PairSafeMedia",
                "PairSafeSandbox",
                "PairSafeSystem",
            ]),
        .testTarget(name: "CommandTests", dependencies: ["PairSafe", "PairSafeCommand", "TestSupport"]),

        .target(name: "CConfinement", linkerSettings: [.linkedLibrary("seccomp")]),
        .systemLibrary(name: "CGLib", pkgConfig: "glib-2.0"),
        .target(
            name: "PairSafeSandbox", dependencies: ["CConfinement", "CGLib", "CLinux", "PairSafe", "PairSafeSystem"]),
        .target(name: "CFuse"),
        .target(name: "CClipboard"),
        .target(name: "CTextEncoding", linkerSettings: ["icui18n", "icuuc"].map(library)),
        .systemLibrary(name: "CZxcvbn"),
        .testTarget(name: "StreamTests", dependencies: ["PairSafeCommand", "PairSafeSandbox"]),
        .systemLibrary(name: "CChafa", pkgConfig: "chafa"),
        .target(
            name: "CDecoders",
            linkerSettings: ["csv", "exif", "gif", "jansson", "jpeg", "lcms2", "spng", "webp", "webpdemux"].map(library)
        ),
        .target(
            name: "PairSafeMedia",
            dependencies: [
                "CDecoders", "CFuse", "CLinux", "CQREncode", "CTextEncoding", "CUTF8Proc", "CZxcvbn", "PairSafe",
                "PairSafeSandbox",
                "PairSafeSystem",
            ]),
        .target(
            name: "PairSafeBrowsing",
            dependencies: ["CClipboard", "CUTF8Proc", "PairSafe", "PairSafeMedia", "PairSafeSandbox"]),
        .systemLibrary(name: "CGettext"),
        .target(name: "PairSafeWire", dependencies: ["CGettext"]),
        .target(name: "PairSafeEngine", dependencies: ["PairSafeBrowsing", "PairSafeWire"]),
        .testTarget(name: "WireTests", dependencies: ["PairSafeWire", "TestSupport"]),
        .testTarget(name: "PictureTests", dependencies: ["PairSafeCommand", "PairSafeMedia", "TestSupport"]),
    ],
    swiftLanguageModes: [.v6]
)

// Only "make desktop" asks for the window, so that everything else builds without GTK.
if Context.environment["PAIRSAFE_DESKTOP"] != nil {
    package.products.append(.executable(name: "pairsafe-desktop", targets: ["PairSafeDesktop"]))
    package.targets += [
        .systemLibrary(name: "CAdwaita", pkgConfig: "libadwaita-1"),
        .target(name: "CDesktop", dependencies: ["CAdwaita"]),
        .executableTarget(
            name: "PairSafeDesktop", dependencies: ["CDesktop", "PairSafeWire"],
            resources: [
                "fields.ui", "figure.ui", "form.ui", "keys.ui", "library.ui", "row.ui", "style.css", "tile.ui",
                "toast.ui",
                "viewer.ui", "window.ui",
            ].map { .embedInCode("Layouts/" + $0) },
            swiftSettings: [.defaultIsolation(MainActor.self)]),
    ]
}
