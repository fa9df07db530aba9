import PairSafeStore

/// Tells the person what an earlier `add` left out, if a lock or a crash cut it short.
struct UnfinishedAdds {
    let contents: ItemSet

    func report() throws {
        let plans = AddingPlans(of: contents.items)
        for plan in try plans.unfinished() {
            let files = try plans.files(of: plan, keys: contents.keys.logKeys())
            let missing = files.filter { file in
                !contents.catalog.namesakes(of: file.name).items.contains { $0.size == file.size }
            }
            try contents.keys.checkOpen()
            if !missing.isEmpty {
                let names = listed(missing.prefix(5).map { readable($0.name) }, of: missing.count)
                contents.person.notice(
                    "unfinished-add",
                    "Your last add was cut short, and \(Self.lack(missing.count, of: files.count)): \(names). \(Self.advice)"
                )
            }
            try plans.finish(plan)
        }
    }

    static let advice: String = "Run it again; what is in the safe is skipped."

    static func lack(_ missing: Int, of total: Int) -> String {
        "\(missing) of \(counted(total, "file")) \(missing == 1 ? "is" : "are") missing"
    }
}
