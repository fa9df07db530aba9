import PairSafeBase
import PairSafeStore
import PairSafeSystem

/// Tells the person what an earlier `add` left out, if a lock or a crash cut it short.
struct UnfinishedAdds {
    private let set: ItemSet
    private let plans: AddingPlans
    /// The items that those adds did bring in.
    private let arrived: Monitor<Set<ItemID>>

    init(of set: ItemSet, plans: AddingPlans, arrived: Monitor<Set<ItemID>>) {
        (self.set, self.plans, self.arrived) = (set, plans, arrived)
    }

    /// True if an add that was cut short made this item, from a file of that name, size and time.
    func made(_ id: ItemID, from stamp: FileStamp?) -> Bool {
        guard arrived.withLock({ $0.contains(id) }), let stamp else { return false }
        return set.catalog.look { $0.listings[id].map { $0.adder == set.side && $0.stamp == stamp } == true }
    }

    /// Nil if the plan cannot be stored: an add that fits must not fail for want of room for that.
    func begin(_ files: [AddingPlans.File]) -> String? {
        try? set.keys.epochs.logKeys().first.map { try plans.begin(files, key: $0) }
    }

    func finish(_ plan: String?) { try? plan.map(plans.finish) }

    func report() throws {
        for plan in try plans.unfinished() {
            let files = try plans.files(of: plan, keys: set.keys.epochs.logKeys())
            let missing = files.filter { file in
                let alike = set.catalog.namesakes(of: file.name).items.filter { $0.size == file.size }
                arrived.withLock { $0.formUnion(alike.map(\.id)) }
                return alike.isEmpty
            }
            try set.keys.checkOpen()
            if !missing.isEmpty {
                let names = listed(missing.prefix(5).map { readable($0.name) }, of: missing.count)
                set.person.notice(
                    .unfinishedAdd,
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
