import PairSafeBase

/// The log as it was at one moment. It holds no entries, and reads the file anew each time.
package struct LogReading: Sendable {
    fileprivate let survey: LogSurvey

    /// Blocks. Oldest first, until `take` returns false. It does not count as activity, so a slow reader cannot keep the
    /// safe open. Removals by `unknown` come last, or else `inPlace`, by their dates.
    package func forEach(inPlace: Bool, _ take: (LogEntry) -> Bool) throws {
        try explained { try survey.forEach(inPlace: inPlace, take) }
    }
}

/// What the commands that take filters need of an open safe. None of it is public API.
extension OpenSafe {
    /// What this machine's person is called.
    package var personsName: String { session.context.store.state.name }

    /// Sorted and named as in `items()`.
    package func items(_ queries: [ItemQuery]) throws -> [Item] { try explained { try session.items(queries) } }

    /// With a test, only of the items that pass it under any name that they have had.
    package func readLog(ofItems test: (@Sendable (_ id: String, _ name: [UInt8]) -> Bool)?) async throws -> LogReading
    {
        try await run { session, call in
            var nameTest: LogSurvey.NameTest?
            if let test { nameTest = { test($0.hex, $1) } }
            return LogReading(survey: try Verifying(session: session, call: call).surveyLog(ofItems: nameTest))
        }
    }

    /// Like `export`, with all files in the one folder.
    package func exportFlat(_ items: [Item], to destination: [UInt8]) async throws -> ExportReport {
        try await run { try Exporting(session: $0, call: $1).export(items, to: destination, isFlat: true) }
    }
}
