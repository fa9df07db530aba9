import Glibc
import PairSafeSystem

@testable import PairSafe

enum Mishap: CaseIterable {
    case kill, powerCut, fullDisk, cutNetwork
}

/// One run of the program. Once it is dead, nothing that its threads do reaches a disk or the network.
final class Life {
    let host: Host
    let cancellation = Cancellation()
    var pipes: [Pipe] = []
    /// Unless nil, a list of all that takes time: disk operations, slow hashes and uses of the TPM.
    var work: [String]?
    private(set) var isAlive = true
    var wasStruck = false
    var fate: (mishap: Mishap, stepsLeft: Int)?

    var world: World { host.lan.world }
    var refusesCallers: Bool { host.refusesCallers }

    init(on host: Host) {
        self.host = host
        fate = host.nextFate.take()
    }

    func checkAlive() throws(SystemError) {
        guard isAlive else { throw SystemError("any", code: ESRCH) }
    }

    /// Called before each write to the disk or the network.
    func step() throws(SystemError) {
        work?.append("step")
        fate?.stepsLeft -= 1
        if let fate, fate.stepsLeft == 0, isAlive { strike(fate.mishap) }
        try checkAlive()
    }

    func strike(_ mishap: Mishap) {
        wasStruck = true
        switch mishap {
        case .fullDisk: host.drive.isFull = true
        case .cutNetwork: host.lan.cutAt = host.lan.cutAt ?? world.now
        case .kill: end()
        case .powerCut:
            for pipe in pipes { pipe.vanish() }
            end()
            host.drive.cutPower(in: world)
        }
    }

    func end() {
        isAlive = false
        for pipe in pipes { pipe.close() }
        pipes = []
        // On a thread of its own, since the one that was struck may hold a lock.
        world.start("exit") { self.cancellation.cancel() }
    }
}
