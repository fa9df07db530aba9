import PairSafe
import PairSafeMedia
import PairSafeSystem

/// `intruder`.
struct IntruderCommands {
    private struct Photo: Sendable {
        let id: String
        let date: Int64
        let size: Int
    }

    private static let usualThreshold: Int = 3

    let context: Context

    private var arguments: Arguments { context.arguments }
    private var frontEnd: any FrontEnd { context.frontEnd }

    /// What to tell the person who has just unlocked. Nothing here may fail the unlock.
    static func news(on machine: Machine) async -> [Output] {
        do {
            switch try await machine.takeIntruderNews() {
            case nil:
                return []
            case .photo:
                let text = "A photo was taken after wrong secrets. \"pairsafe intruder show DIR\" writes it out."
                return [.notice("intruder-photo", text, tone: .warning)]
            case .cameraFailed:
                let text =
                    "Wrong secrets called for a photo, but none could be taken or stored. "
                    + "\"pairsafe intruder on\" tries the camera."
                return [.notice("intruder-missed", text, tone: .warning)]
            }
        } catch {
            return [.notice("intruder-damaged", PairSafeError.describing(error).message, tone: .warning)]
        }
    }

    func run(_ command: Command) async throws {
        switch command {
        case .intruderOn: try await turnOn()
        case .intruderOff: try await turnOff()
        case .intruderClear: try await clear()
        default: try await show()
        }
    }

    private func turnOn() async throws {
        let settings = try chosenSettings()
        let machine = try await context.unlock(for: .intruderOn)
        defer { machine.close() }
        let warning =
            "This may photograph someone else, without asking or telling them: a partner, a child, a passer-by. "
            + "Where you live, the law may forbid that. The camera's light may come on."
        frontEnd.show(.notice("may-photograph", warning, tone: .warning))
        try await confirm("Turn it on, and try the camera now?", orElse: "Nothing was changed.")
        try await machine.setIntruderSettings(settings)
        context.report("intruder-on", Self.sentence(for: settings))
        do {
            _ = try await onOwnThread { try IntruderCamera.takePicture(from: settings.input) }
            frontEnd.show(.hint("The camera works. The trial picture was not kept."))
        } catch {
            // The camera may only be unplugged, or in use.
            let failure = PairSafeError.describing(error)
            if failure.kind == .cancelled { return }
            frontEnd.show(
                .notice("camera-failed", "No photo can be taken at present. " + failure.message, tone: .warning))
        }
    }

    private func turnOff() async throws {
        let machine = try await context.unlock(for: .intruderOff)
        defer { machine.close() }
        try await machine.setIntruderSettings(nil)
        context.report("intruder-off", Self.sentence(for: nil))
        guard case let count = try await machine.intruderPhotoIDs().count, count > 0 else { return }
        frontEnd.show(.hint("This machine keeps \(counted(count, "photo")) until \"pairsafe intruder clear\"."))
    }

    private func clear() async throws {
        let machine = try await context.unlock(for: .intruderClear)
        defer { machine.close() }
        let count = try await machine.intruderPhotoIDs().count
        let photos = counted(count, "photo")
        if count > 0 { try await confirm("Erase \(photos) for good?", orElse: "Nothing was erased.") }
        try await machine.eraseIntruderPhotos()
        context.report("intruder-cleared", "Erased \(photos).")
    }

    private func show() async throws {
        let machine = try await context.unlockForReading()
        defer { machine.close() }
        // Damaged settings were told of at the unlock, and must not hide the photos.
        let settings = try? await machine.intruderSettings()
        var (photos, damaged): ([Photo], Int) = ([], 0)
        for id in try await machine.intruderPhotoIDs() {
            let photo = try await machine.withIntruderPhoto(id) { Photo(id: id, date: $1, size: $0.count) }
            if let photo { photos.append(photo) } else { damaged += 1 }
        }
        var event = JSONEvent("intruder", ["on": settings != nil, "photos": photos.count])
        if let settings {
            event.add("after", settings.threshold)
            event.add("input", settings.input)
        }
        frontEnd.show(Output(event, [Self.sentence(for: settings), "It keeps \(counted(photos.count, "photo"))."]))
        let folder = arguments.operands.first?.bytes
        for photo in photos.sorted(by: { ($0.date, $0.id) < ($1.date, $1.id) }) {
            var event = JSONEvent("photo", ["id": photo.id, "date": Int(photo.date), "size": photo.size])
            var line = "  \(localDate(photo.date))  \(byteCount(photo.size))"
            if let folder {
                let path = try await write(photo, of: machine, to: folder)
                event.add("path", path)
                line += "  " + path
            }
            frontEnd.show(Output(event, [line]))
        }
        if !photos.isEmpty {
            let advice = "\"pairsafe intruder show DIR\" writes them into a folder."
            frontEnd.show(
                .hint(folder == nil ? advice : "These copies are not encrypted, and duress does not erase them."))
        }
        guard damaged > 0 else { return }
        throw PairSafeError(
            .damaged, "damaged",
            "\(counted(damaged, "photo")) cannot be opened: damaged, or sealed to another key. "
                + "\"pairsafe intruder clear\" erases all photos.")
    }

    /// Returns the path. It overwrites nothing.
    private func write(_ photo: Photo, of machine: Machine, to path: [UInt8]) async throws -> String {
        let stem = "intruder-" + localDate(photo.date).filter { $0 != ":" }.split(separator: " ").joined(separator: "-")
        let name = try await machine.withIntruderPhoto(photo.id) { picture, _ in
            do throws(SystemError) {
                let folder = try Folder.current.makeFolders(path)
                var (name, number) = ("\(stem).jpg", 1)
                while (try? folder.status(of: Array(name.utf8), followingLink: false)) != nil {
                    number += 1
                    name = "\(stem)-\(number).jpg"
                }
                let new = try NewFile(Array(name.utf8), in: folder)
                try new.file.write(picture, at: 0)
                try new.file.flush()
                try new.keep()
                return name
            } catch {
                throw PairSafeError(.failed, "unwritable-folder", "Cannot write to \(readable(path)): \(error).")
            }
        }
        guard let name else { throw PairSafeError(.damaged, "damaged", "A photo was erased while it was being read.") }
        return readable(path) + (path.last == .slash ? "" : "/") + name
    }

    private func chosenSettings() throws -> IntruderSettings {
        let after = arguments.value(of: .after).map(readable) ?? "\(Self.usualThreshold)"
        guard let threshold = Int(after), IntruderSettings.thresholds.contains(threshold) else {
            throw PairSafeError.usage(
                "--after takes a number from 1 to \(IntruderSettings.thresholds.upperBound), not \"\(after)\".")
        }
        let given = arguments.value(of: .input) ?? Array(Capture.usualInput.utf8)
        guard let input = String(validating: given, as: UTF8.self), Capture.mayName(input) else {
            throw PairSafeError.usage("--input takes a camera, such as /dev/video1, not \"\(readable(given))\".")
        }
        return try IntruderSettings(threshold: threshold, input: input)
    }

    private func confirm(_ question: String, orElse outcome: String) async throws {
        if arguments.has(.yes) { return }
        guard await frontEnd.ask(Query(topic: "intruder", text: question)) == .yes else {
            throw PairSafeError(.refused, "not-confirmed", outcome)
        }
    }

    private static func sentence(for settings: IntruderSettings?) -> String {
        guard let settings else { return "This machine takes no photo after wrong secrets." }
        let secrets = counted(settings.threshold, "wrong secret")
        return "This machine takes one photo with \(settings.input) after \(secrets) in a row."
    }
}
