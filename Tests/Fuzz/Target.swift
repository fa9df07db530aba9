import Foundation

/// A parser, and what must hold for whatever it accepts. Throwing is refusing the input; only a crash is a finding.
struct Target {
    let name: String
    /// Valid inputs. They are made by the program's own writers where it has any, so they follow the formats.
    let seeds: [[UInt8]]
    let run: ([UInt8]) throws -> Void

    static func all() throws -> [Target] {
        try [
            hello(), extendedHandshake(), frames(), pulses(), channel(), messages(), records(), keyFile(), guardNote(),
            attempts(), intruderWatch(), intruderPhoto(), state(), ledger(), item(), half(), index(), thumbnail(),
            log(), logMark(), closedRemovals(), addingPlan(), drop(), sealedRecord(), filings(), importFact(), prompt(),
            script(), passphrase(), backup(), cards(), packets(),
        ] + media() + library()
    }

    /// A seed that is refused would leave the fuzzer outside the parser, with nothing to find.
    func plant(in corpus: URL) throws {
        try FileManager.default.createDirectory(at: corpus, withIntermediateDirectories: true)
        for (number, seed) in seeds.enumerated() {
            do { try run(seed) } catch { fatalError("\(name) refuses its seed \(number): \(error)") }
            try Data(seed).write(to: corpus.appendingPathComponent("seed-\(number)"))
        }
    }
}

struct Refused: Error {}

func check(_ condition: Bool, _ promise: String) {
    if !condition { fatalError("broken: \(promise)") }
}

// libFuzzer calls both of these functions on one thread.
nonisolated(unsafe) private var chosen: Target?

/// Takes `--target=NAME`, and seeds a corpus whose path ends in a slash. Without a target, it lists them.
@_cdecl("LLVMFuzzerInitialize")
public func initialise(_ count: UnsafeMutableRawPointer, _ arguments: UnsafeMutableRawPointer) -> CInt {
    do {
        let targets = try Target.all()
        let words = CommandLine.arguments.dropFirst()
        chosen = targets.first { words.contains("--target=\($0.name)") }
        guard let chosen else {
            for target in targets { print(target.name) }
            exit(words.isEmpty ? 0 : 2)
        }
        if let corpus = words.first(where: { $0.hasSuffix("/") }) { try chosen.plant(in: URL(filePath: corpus)) }
        return 0
    } catch {
        fatalError("the seeds could not be made: \(error)")
    }
}

/// Gives one input to the chosen target.
@_cdecl("LLVMFuzzerTestOneInput")
public func test(_ start: UnsafePointer<UInt8>?, _ count: Int) -> CInt {
    try? chosen?.run(Array(UnsafeBufferPointer(start: start, count: count)))
    return 0
}
