import PairSafeSystem

/// Opens each file and folder in a home, at any depth, and reads the start of each file.
struct HomeFiles {
    private(set) var usable: Int = 0
    private var unusable: Int = 0
    private var first: (path: [UInt8], error: SystemError, isOwn: Bool)?

    init(in home: [UInt8]) { visit(folder: home) }

    /// Nil if all can be used.
    var problem: Finding? {
        guard let (path, error, isOwn) = first else { return nil }
        let advice =
            if !isOwn {
                "Running pairsafe with sudo does that. Take the folder back with \"sudo chown -R\"."
            } else if error.isForbidden {
                "Give yourself the right again, with \"chmod -R u+rwX\" on the home."
            } else if error.isBadSector {
                "The disk may be failing. Make a backup, and run \"verify --repair\" in the open safe."
            } else {
                "pairsafe keeps only plain files and folders there. Move it away, or put back what it replaced."
            }
        let others = unusable > 1 ? " Nor can \(counted(unusable - 1, "other file"))." : ""
        return Finding(
            .permissions, .problem, "\(readable(path)) cannot be used: \(error).\(others)", advice: advice)
    }

    private mutating func visit(folder path: [UInt8]) {
        do {
            for name in try Folder.current.folder(path, followingLink: true).names() {
                visit(path + [ItemName.separator] + name)
            }
        } catch {
            note(error, at: path)
        }
    }

    private mutating func visit(_ path: [UInt8]) {
        do throws(SystemError) {
            let kind = try Folder.current.status(of: path, followingLink: false).kind
            let rights = try Rights(of: path)
            if let refusal = rights.refusal, !rights.isOwn || refusal.isForbidden { throw refusal }
            if kind == .folder { return visit(folder: path) }
            // A folder may be a link to another disk. It is not followed, since links can lead in a circle.
            if rights.isFolder { return }
            let file = try Folder.current.openForReading(path, followingLink: false)
            var byte: UInt8 = 0
            _ = try withUnsafeMutableBytes(of: &byte) { buffer throws(SystemError) in try file.read(into: buffer, at: 0)
            }
            usable += 1
        } catch {
            note(error, at: path)
        }
    }

    private mutating func note(_ error: SystemError, at path: [UInt8]) {
        // A pairsafe that runs meanwhile renames and deletes files.
        if error.isMissing, (try? Folder.current.status(of: path, followingLink: false)) == nil { return }
        unusable += 1
        first = first ?? (path, error, (try? Rights(of: path).isOwn) ?? true)
    }
}
