import PairSafeSystem

/// Keeps this process's memory, and so its keys, out of core files, crash reports and other programs' debuggers.
public enum ProcessProtection {
    /// The library calls this before it reads a secret from a file, or uses one on a home or a backup. Call it yourself
    /// if your program holds a passphrase earlier. It cannot be undone.
    public static func enable() throws {
        do {
            try ThisProcess.forbidDumps()
        } catch {
            throw PairSafeError(
                .failed, "unprotected", "Core dumps could not be turned off (\(error)), so no key was unlocked.")
        }
    }
}
