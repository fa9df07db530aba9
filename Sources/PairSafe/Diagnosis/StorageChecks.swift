import PairSafeBase
import PairSafeSystem

/// Checks the places where this machine's secrets lie or may come to lie. Needs no passphrase.
package struct StorageChecks: Sendable {
    private static let comfortableRoom: Int = 1 << 30

    private let home: [UInt8]

    package init(home: [UInt8]) { self.home = home }

    package func run() -> [Finding] {
        let folder = nearestExistingFolder()
        return [permissions(of: folder)] + [disk(under: folder)].compactMap { $0 } + [swap()]
    }

    /// The home, or the folder in which it would be made.
    private func nearestExistingFolder() -> [UInt8] {
        var path = home
        while path.count > 1 || path.first.map({ $0 != ItemName.separator && $0 != UInt8(ascii: ".") }) == true {
            do {
                _ = try Rights(of: path)
                return path
            } catch {
                guard error.isMissing else { return path }
            }
            path = path.lastIndex(of: ItemName.separator).map { Array(path[..<max($0, 1)]) } ?? [UInt8(ascii: ".")]
        }
        return path
    }

    private func permissions(of folder: [UInt8]) -> Finding {
        let name = readable(folder)
        let mend = "Make it a folder that you own and may write to, or choose another with --home."
        do {
            let rights = try Rights(of: folder)
            guard rights.isFolder else {
                return Finding(.permissions, .problem, "\(name) is not a folder.", advice: mend)
            }
            if let refusal = rights.refusal { throw refusal }
            guard folder == home else {
                return Finding(.permissions, .ok, "This machine is not set up yet; \(readable(home)) can be made.")
            }
            let files = HomeFiles(in: home)
            if let problem = files.problem { return problem }

            let isSetUp = try explained { try Environment.local(home: home).home.isSetUp() }
            guard rights.isOwn, !rights.isOpenToOthers else {
                return Finding(
                    .permissions, .warning, "Other users have access to \(name).",
                    advice: "Make it yours alone, with chown and \"chmod 700\".")
            }
            return Finding(
                .permissions, .ok,
                "\(name) is private, and \(isSetUp ? "its \(counted(files.usable, "file")) can be read" : "not set up yet")."
            )
        } catch let error as SystemError {
            return Finding(.permissions, .problem, "\(name) cannot be used: \(error).", advice: mend)
        } catch {
            return Finding(
                .permissions, .problem, PairSafeError(explaining: error).message,
                advice: "Check that \(name) is the folder you mean, and that its files are yours to read.")
        }
    }

    /// Nil if the folder cannot be opened, which the check of permissions has said.
    private func disk(under folder: [UInt8]) -> Finding? {
        guard let free = try? Folder.current.folder(folder, followingLink: true).freeBytes() else { return nil }
        let text = "\(byteCount(free)) free; the last \(Limits.diskMargin >> 20) MiB are never used."
        if free <= Limits.diskMargin {
            let advice = "Free more than \(byteCount(Limits.diskMargin - free)), or no item can be added or received."
            return Finding(.disk, .problem, text, advice: advice)
        }
        guard free < Self.comfortableRoom else { return Finding(.disk, .ok, text) }
        return Finding(.disk, .warning, text, advice: "Free some room: each machine stores every item of a safe.")
    }

    private func swap() -> Finding {
        // A kernel that is built without swap has no list of it either.
        let areas = (try? SwapArea.all()) ?? []
        let exposed = areas.filter { !$0.keepsPlaintextOffDisks }.map { readable($0.path) }
        if exposed.isEmpty {
            return Finding(.swap, .ok, areas.isEmpty ? "There is no swap." : "Swap is encrypted or in memory.")
        }
        return Finding(
            .swap, .warning,
            "No encryption was found under \(exposed.joined(separator: ", ")), so what you view may reach a disk.",
            advice: "Encrypt it or use zram; or run \"sudo swapoff -a\" before you open a safe, and do not hibernate.")
    }
}
