// swift-tools-version: 6.2
import PackageDescription

let package = Package(
    name: "pairsafe",
    products: [],
    targets: [
        .target(name: "CLinux"),
        .target(name: "PairSafeSystem", dependencies: ["CLinux"]),

        .target(name: "PairSafeNetwork", dependencies: ["PairSafeSystem"]),
    ],
    swiftLanguageModes: [.v6]
)
