/// What items are called once their folders are left out.
package enum FlatNames {
    /// One for each item, all different. Every item of a clash gets the start of its ID, so that no name depends on the
    /// order, and none passes from one item to another when a later export has more of them.
    package static func of(_ items: [Item]) -> [[UInt8]] {
        var names = items.map { baseName(of: $0.name) }
        for digits in [8, 32] {
            let counts = Dictionary(names.map { ($0, 1) }, uniquingKeysWith: +)
            for (index, item) in items.enumerated() where counts[names[index]] != 1 {
                names[index] = NameForms.marked(baseName(of: item.name), with: Array("~\(item.id.prefix(digits))".utf8))
            }
        }
        // Only a name that was chosen to contain another item's whole ID still clashes.
        var numbering = Numbering()
        for index in items.indices.sorted(by: { items[$0].id < items[$1].id }) {
            names[index] = numbering.take(names[index])
        }
        return names
    }

    static func baseName(of name: [UInt8]) -> [UInt8] { Array(name.split(separator: ItemName.separator).last ?? []) }
}
