import CSodium

package func randomBytes(_ count: Int) -> [UInt8] {
    precondition(isSodiumReady)
    var bytes = [UInt8](repeating: 0, count: count)
    randombytes_buf(&bytes, count)
    return bytes
}

/// A uniform number in `0..<limit`.
package func randomNumber(below limit: UInt32) -> UInt32 {
    precondition(isSodiumReady)
    return randombytes_uniform(limit)
}
