import Foundation
import PairSafeSandbox
import Testing

private let profiles: [Confinement.Profile] = [.decoder, .camera(devices: []), .player]

private func run(_ script: String, as profile: Confinement.Profile, time: Duration = .seconds(60)) throws
    -> ConfinedProcess.Ending
{
    let confinement = Confinement(profile, time: time, memory: 64 << 20)
    let shell = Program(name: "bash", path: "/bin/bash")
    return try ConfinedProcess(shell, arguments: ["-c", script], confinement: confinement, descriptors: []).wait()
}

@Test(arguments: profiles)
func aChildReadsTheSystemButNeitherReadsNorWritesOurFiles(_ profile: Confinement.Profile) throws {
    let file = FileManager.default.temporaryDirectory.appendingPathComponent(UUID().uuidString)
    try Data("ours".utf8).write(to: file)
    defer { try? FileManager.default.removeItem(at: file) }
    #expect(try run(": < /bin/sh", as: profile) == .exited(0))
    for attempt in ["< '\(file.path)'", "> '\(file.path)'", "> '\(file.path).new'"] {
        #expect(try run(": \(attempt)", as: profile) == .exited(1))
    }
    #expect(try Data(contentsOf: file) == Data("ours".utf8))
}

@Test func aChildThatTakesTooLongIsKilled() throws {
    #expect(try run("while :; do :; done", as: .decoder, time: .milliseconds(100)) == .outOfTime)
}

@Test func aChildGetsNoMoreMemoryThanItsCap() throws {
    #expect(try run("printf -v text %1000000s", as: .decoder) == .exited(0))
    #expect(try run("printf -v text %200000000s", as: .decoder) != .exited(0))
}
