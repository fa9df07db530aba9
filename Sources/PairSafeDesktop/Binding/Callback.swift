import CDesktop

/// A closure on its way through C. GTK calls back only on the main thread.
nonisolated final class Callback<Argument>: @unchecked Sendable {
    private let body: @MainActor (Argument) -> Bool

    private init(_ body: @escaping @MainActor (Argument) -> Bool) { self.body = body }

    static func retain(_ body: @escaping @MainActor (Argument) -> Bool) -> UnsafeMutableRawPointer {
        Unmanaged.passRetained(Callback(body)).toOpaque()
    }

    static func call(_ data: UnsafeMutableRawPointer?, with argument: Argument) -> gboolean {
        guard let data else { return 0 }
        let callback = Unmanaged<Callback>.fromOpaque(data).takeUnretainedValue()
        nonisolated(unsafe) let argument = argument
        return MainActor.assumeIsolated { callback.body(argument) } ? 1 : 0
    }
}

nonisolated func releaseCallback(_ data: UnsafeMutableRawPointer?) {
    if let data { Unmanaged<AnyObject>.fromOpaque(data).release() }
}

enum MainLoop {
    /// Until `body` returns false.
    static func every(milliseconds: UInt32, _ body: @escaping () -> Bool) {
        g_timeout_add_full(
            G_PRIORITY_DEFAULT, milliseconds, { Callback<Void>.call($0, with: ()) }, Callback<Void>.retain { body() },
            { releaseCallback($0) })
    }

    static func after(milliseconds: UInt32, _ body: @escaping () -> Void) {
        every(milliseconds: milliseconds) {
            body()
            return false
        }
    }

    /// Returns the source, for `g_source_remove`.
    static func whenReadable(_ descriptor: Int32, _ body: @escaping () -> Bool) -> UInt32 {
        g_unix_fd_add_full(
            G_PRIORITY_DEFAULT, descriptor, G_IO_IN, { Callback<Void>.call($2, with: ()) },
            Callback<Void>.retain { body() }, { releaseCallback($0) })
    }
}
