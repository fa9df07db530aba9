/// Asks for a part of a safe's items, at a cost that follows the size of that part and not of the safe. The answer may
/// hold more than was asked for, and always holds the damaged items.
package enum ItemQuery: Sendable {
    /// The item that shows under this path.
    case path([UInt8])
    case baseName([UInt8])
    /// Those whose ID starts with these hexadecimal digits.
    case startOfID(String)
    /// All that is below the folders that pass, or else one item from each folder there, which shows that it exists.
    /// The test gets the path of each folder that has items directly inside, with its final slash.
    case folders(@Sendable ([UInt8]) -> Bool, isWhole: Bool)
    /// Those that are in any album.
    case filed
}
