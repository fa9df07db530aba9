import PairSafe
import PairSafeSystem

/// Takes the photo that wrong secrets call for. It works in the background, and only an unlock that fails waits for it.
package final class IntruderCamera: Sendable {
    /// Beyond the camera's own limit, for a driver that does not even let its program be killed.
    private static let patience: Duration = Capture.longestStill + .seconds(2)

    private let isBusy: Monitor<Bool> = Monitor(false, on: SystemScheduler())

    package init() {}

    /// Runs a whole unlock. If that fails, the failure is not told before a photo that is under way is stored.
    package func watching<Value>(_ unlock: () async throws -> Value) async throws -> Value {
        do {
            return try await unlock()
        } catch {
            // A task of its own, so that Ctrl-C does not save the intruder.
            await Task { [isBusy] in
                _ = try? await onOwnThread {
                    isBusy.wait(until: SystemScheduler().now + Self.patience) { $0 ? nil : true }
                }
            }.value
            throw error
        }
    }

    /// Runs one attempt with a passphrase.
    package func counting<Value>(at home: Home, _ attempt: () async throws -> Value) async throws -> Value {
        do {
            return try await attempt()
        } catch let error as PairSafeError where error.cause == .wrongPassphrase {
            await noteWrongSecret(at: home)
            throw error
        }
    }

    /// Shows nothing, whatever happens: the one who is at the keyboard is not the one to tell.
    package func noteWrongSecret(at home: Home) async {
        guard let requests = try? await home.countWrongSecret(), !requests.isEmpty else { return }
        let wasBusy = isBusy.withLock { isBusy in
            defer { isBusy = true }
            return isBusy
        }
        if wasBusy { return }
        SystemScheduler().spawn("intruder") { [isBusy] in
            for (input, requests) in Dictionary(grouping: requests, by: \.input) { Self.serve(requests, from: input) }
            isBusy.update { $0 = false }
        }
    }

    /// Blocks.
    package static func takePicture(from input: String) throws -> ContentInMemory {
        try Capture(.photo, from: input).still(limit: IntruderSettings.largestPicture)
    }

    private static func serve(_ requests: [PhotoRequest], from input: String) {
        let (date, picture) = (SystemScheduler().date, try? takePicture(from: input))
        for request in requests {
            if let picture {
                try? picture.withBytes { try request.fulfil(with: $0, on: date) }
            } else {
                try? request.noteFailure()
            }
        }
    }
}
