import PairSafeCrypto
import PairSafeNetwork
import PairSafeStore
import PairSafeSystem

/// Everything outside the program that a machine depends on. Tests make up each of these.
package struct Environment: Sendable {
    package let scheduler: any Scheduler
    package let disk: any Disk
    package let network: any Network
    package let cost: PassphraseCost
    let capacity: Capacity
    /// The most that this machine offers in a handshake.
    let protection: Protection
    private let hardware: any Hardware

    package init(
        scheduler: any Scheduler, disk: any Disk, network: any Network, cost: PassphraseCost,
        hardware: any Hardware = LocalHardware(), capacity: Capacity = .standard, protection: Protection = .available
    ) {
        self.scheduler = scheduler
        self.disk = disk
        self.network = network
        self.cost = cost
        self.hardware = hardware
        self.capacity = capacity
        self.protection = protection
    }

    static func local(home path: [UInt8]) -> Environment {
        Environment(scheduler: SystemScheduler(), disk: LocalDisk(path: path), network: LocalNetwork(), cost: .standard)
    }

    package var home: HomeFolder {
        HomeFolder(disk: disk, scheduler: scheduler, hardware: hardware, capacity: capacity)
    }
}
