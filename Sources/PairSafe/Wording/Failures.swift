/// The failures that some code tells apart from the others. The raw value is `PairSafeError.code`.
package enum FailureCode: String, Sendable {
    case declined, disagreement, downgrade, limit, locked, removed, undecodable
    case diskFull = "disk-full"
    case noAnswer = "no-answer"
    case notFound = "not-found"
    case noPart = "no-part"
    case otherHalf = "other-half"
    case missingProgram = "missing-program"
    case oldLibrary = "old-library"
    case noConfinement = "no-confinement"
    case cannotStart = "cannot-start"
    case damagedBackup = "damaged-backup"
    case unreadableBackup = "unreadable-backup"
    case emptyPassphrase = "empty-passphrase"
    case wrongPassphrase = "wrong-passphrase"
    case wrongSecret = "wrong-secret"
    case noCode = "no-code"
    case noTPM = "no-tpm"
    case needsPassword = "needs-password"
    case unknownKind = "unknown-kind"
}

extension PairSafeError {
    package init(_ kind: Kind, _ code: FailureCode, _ message: String) { self.init(kind, code.rawValue, message) }

    package var cause: FailureCode? { FailureCode(rawValue: code) }

    package static let interrupted: PairSafeError = PairSafeError(.cancelled, "cancelled", "Cancelled.")

    package static func describing(_ error: any Error) -> PairSafeError {
        error as? PairSafeError ?? PairSafeError(.failed, "system", "A system call failed: \(error).")
    }

    package static func usage(_ message: String) -> PairSafeError { PairSafeError(.usage, "usage", message) }

    static let noExport: PairSafeError = PairSafeError(
        .refused, "no-export",
        "This safe does not allow export or mount. \"policy export on\" changes that, if you both agree.")

    package static func noSuchAlbum(_ name: [UInt8]) -> PairSafeError {
        PairSafeError(.failed, "no-such-album", "There is no album \(readable(name)). \"album\" shows them all.")
    }

    static func closed(_ safe: String, by partner: String) -> PairSafeError {
        PairSafeError(.refused, "closed", "\(safe) is closed for good: \(partner) destroyed their half.")
    }

    static func oldHalf(of safe: String) -> PairSafeError {
        PairSafeError(
            .damaged, "old-half",
            "The two halves of \(safe) no longer belong together: one machine's files are a copy or a backup from "
                + "before a rekey. Nothing was changed. Use that machine's current files, or restore a newer backup.")
    }

    static let unreadableThere: PairSafeError = PairSafeError(
        .damaged, "damaged", "The other machine's copy is damaged or cannot be read.")
}
