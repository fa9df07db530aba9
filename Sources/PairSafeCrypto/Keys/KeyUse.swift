/// Marks that keep one kind of key from being passed as another.
package enum KeyUse {
    package enum Wrapping {}
    package enum Root {}
    package enum Metadata {}
    package enum Ledger {}
    package enum Channel {}
    package enum Carry {}
    package enum Handover {}
    package enum Authentication {}
    package enum Half {}
    package enum Safe {}
    package enum Lists {}
    package enum List {}
    package enum Index {}
    package enum Log {}
    package enum KeyPart {}
    package enum Content {}
    package enum Record {}
}

/// Comes from the passphrase, and opens the root secret.
package typealias WrappingKey = Key<KeyUse.Wrapping>
package typealias RootSecret = Key<KeyUse.Root>
package typealias MetadataKey = Key<KeyUse.Metadata>
package typealias LedgerKey = Key<KeyUse.Ledger>
package typealias ChannelKey = Key<KeyUse.Channel>
/// Wraps a secret that crosses one connection.
package typealias CarryKey = Key<KeyUse.Carry>
package typealias HandoverSecret = Key<KeyUse.Handover>
package typealias AuthenticationKey = Key<KeyUse.Authentication>
package typealias Half = Key<KeyUse.Half>
package typealias SafeKey = Key<KeyUse.Safe>
/// Gives the key of every list section of one epoch.
package typealias ListsKey = Key<KeyUse.Lists>
package typealias ListKey = Key<KeyUse.List>
package typealias IndexKey = Key<KeyUse.Index>
package typealias LogKey = Key<KeyUse.Log>
/// One half's share of one key of a strict safe.
package typealias KeyPart = Key<KeyUse.KeyPart>
package typealias ContentKey = Key<KeyUse.Content>
package typealias RecordKey = Key<KeyUse.Record>

/// Which end of a connection a machine is.
package enum Role: UInt8, Sendable {
    case initiator = 1
    case responder = 2

    package var other: Role { self == .initiator ? .responder : .initiator }
    package var sideOfNewSafe: Side { self == .initiator ? .initiator : .responder }
}
