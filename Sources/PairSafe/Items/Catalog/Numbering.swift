/// Hands out names that are unique: each as it is, or else with the lowest free number from 2.
package struct Numbering {
    private var taken: Set<[UInt8]>
    /// Starting where the last search ended keeps many items of one name from taking quadratic time.
    private var lastNumbers: [[UInt8]: Int] = [:]

    package init(taken: Set<[UInt8]> = []) { self.taken = taken }

    package mutating func take(_ name: [UInt8]) -> [UInt8] {
        if taken.insert(name).inserted { return name }
        var number = (lastNumbers[name] ?? 1) + 1
        while !taken.insert(ItemName.numbered(name, number)).inserted { number += 1 }
        lastNumbers[name] = number
        return ItemName.numbered(name, number)
    }
}
