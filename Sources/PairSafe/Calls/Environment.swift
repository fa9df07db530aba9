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
    private let hardware: any Hardware

    package init(
        scheduler: any Scheduler, disk: any Disk, network: any Network, cost: PassphraseCost,
        hardware: any Hardware = LocalHardware(), capacity: Capacity = .standard
    ) {
        self.scheduler = scheduler
        self.disk = disk
        self.network = network
        self.cost = cost
        self.hardware = hardware
        self.capacity = capacity
    }

    static func local(home path: [UInt8]) -> Environment {
        Environment(scheduler: SystemScheduler(), disk: LocalDisk(path: path), network: LocalNetwork(), cost: .standard)
    }

    package var home: HomeFolder {
        HomeFolder(disk: disk, scheduler: scheduler, hardware: hardware, capacity: capacity)
    }
}
