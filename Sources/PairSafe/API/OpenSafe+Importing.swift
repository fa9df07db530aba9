/// Bringing files in, again and again.
extension OpenSafe {
    /// Like `add`, but only the files whose content the safe has never had, as far as this machine knows. After any
    /// failure it can be called again. In a strict safe it reads items to compare them only after a yes from `person`.
    public func importFiles(
        _ paths: [[UInt8]], options: ImportOptions = ImportOptions(), asking person: (any Person)? = nil
    ) async throws -> ImportReport {
        try await importFiles(paths, options: options, guide: nil, asking: person)
    }

    package func importFiles(
        _ paths: [[UInt8]], options: ImportOptions, guide: (any ImportGuide)?, asking person: (any Person)?
    ) async throws -> ImportReport {
        try await run {
            try Importing(paths, options: options, guide: guide, session: $0, call: $1)
                .run(asking: person.map(AsyncPerson.init))
        }
    }

    /// Erases what this machine remembers for `importFiles` in this safe. Returns false if that was nothing.
    @discardableResult
    public func forgetImports() async throws -> Bool {
        try await run { session, _ in try session.context.items.importMemory.erase() }
    }

    /// Like `add`, below a folder of the safe.
    public func add(_ paths: [[UInt8]], into folder: [UInt8]) async throws -> AddReport {
        try await add(paths, into: folder, moving: false, summingUp: false)
    }

    /// `summingUp` keeps back the notices that the report covers.
    package func add(_ paths: [[UInt8]], into folder: [UInt8], moving: Bool, summingUp: Bool) async throws -> AddReport
    {
        if moving {
            return try await start { try MovingIn.run(paths, into: folder, summingUp: summingUp, in: $0, unless: $1) }
        }
        return try await run { session, call in
            try SummingUp.run(if: summingUp, call) { call in
                let walk = try SourceWalk(paths, into: folder, besides: session.context.store.home, call: call)
                return try FileAdding(walk, session: session, call: call).run()
            }
        }
    }

    /// The name of an item below a folder as a person typed it.
    package static func name(_ name: [UInt8], below folder: [UInt8]) throws -> [UInt8] {
        try SourceWalk.start(ofNamesIn: folder) + name
    }
}
