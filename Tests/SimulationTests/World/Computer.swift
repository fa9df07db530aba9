import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

/// What stays when a drive is copied elsewhere.
struct Computer {
    var boots = 0
    var bootedAt: Duration = .zero
    /// Stands for the TPM's seed.
    var chip: UInt8 = 1
    var isChipSteady = true
    var hashTime: Duration?
}

struct ProcessHardware: Hardware, @unchecked Sendable {
    let life: Life

    var boot: Boot {
        let computer = life.host.computer
        return Boot(
            id: Identifier<Boot>(high: 1, low: UInt64(computer.boots)).hex,
            milliseconds: Int((life.world.now - computer.bootedAt) / .milliseconds(1)))
    }

    func stretch(_ secret: Secret, salt: [UInt8], cost: PassphraseCost) throws -> WrappingKey {
        life.work?.append("argon2id")
        if let time = life.host.computer.hashTime { life.world.pass(time) }
        return try cost.stretch(secret, salt: salt)
    }

    func authenticateInChip(_ message: Secret, keyName: [UInt8]) -> Secret {
        life.work?.append("chip")
        if !life.host.computer.isChipSteady { life.host.computer.chip &+= 1 }
        return hkdf(message, salt: [life.host.computer.chip], info: keyName, count: 32)
    }
}

extension Host {
    func reboot() {
        computer.boots += 1
        computer.bootedAt = lan.world.now
    }
}
