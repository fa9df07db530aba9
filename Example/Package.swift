// swift-tools-version: 6.2
import PackageDescription

// In your own package, write the git URL of pairsafe here.
guard let url = Context.environment["PAIRSAFE_URL"] else { fatalError("Set PAIRSAFE_URL to the git URL of pairsafe.") }

let package = Package(
    name: "example",
    dependencies: [.package(url: url, from: "0.1.0")],
    targets: [.executableTarget(name: "example", dependencies: [.product(name: "PairSafe", package: "pairsafe")])]
)
