import Glibc

/// Orders values by name, in one flat copy of the names. Names that lie all over the heap miss the cache at every touch.
struct NameSorter<Value> {
    private struct Place {
        let index: Int
        let name: Range<Int>
    }

    private var values: [Value] = []
    private var places: [Place] = []
    private var names: [UInt8] = []

    init(expecting count: Int) {
        values.reserveCapacity(count)
        places.reserveCapacity(count)
    }

    mutating func add(_ value: Value, named name: [UInt8]) {
        places.append(Place(index: values.count, name: names.count..<names.count + name.count))
        values.append(value)
        names += name
    }

    /// The results get new copies of the names, which lie in memory in the order that they will be read in.
    mutating func takeSorted<Result>(as make: (Value, _ name: [UInt8]) -> Result) -> [Result] {
        defer {
            names.wipe()
            self = NameSorter(expecting: 0)
        }
        names.withUnsafeBytes { names in
            guard let base = names.baseAddress else { return }
            places.sort { left, right in
                let (one, other) = (left.name, right.name)
                let order = memcmp(base + one.lowerBound, base + other.lowerBound, min(one.count, other.count))
                return order == 0 ? one.count < other.count : order < 0
            }
        }
        return places.map { make(values[$0.index], Array(names[$0.name])) }
    }
}
