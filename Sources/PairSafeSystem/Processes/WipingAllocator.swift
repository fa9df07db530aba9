import CLinux
import Synchronization

/// For libraries that copy content into memory of their own, and free it as it is.
package enum WipingAllocator {
    private static let users: Mutex<Int> = Mutex(0)

    /// Meanwhile, `free` overwrites what it is given, on every thread. It can miss blocks of up to about 1 KiB.
    ///
    /// Keep `work` short: `malloc` fills each block too, which makes even its unused pages take memory.
    package static func during<Value>(_ work: () -> Value) -> Value {
        count(1)
        defer { count(-1) }
        return work()
    }

    private static func count(_ change: Int) {
        users.withLock { users in
            users += change
            linux_overwrite_freed_memory(users > 0 ? 1 : 0)
        }
    }
}
