import PairSafe

enum ExitStatus: Int32, Sendable {
    case done, failed, usage, wrongPassphrase, notFound, refused, cutOff, damaged

    init(_ kind: PairSafeError.Kind) {
        self =
            switch kind {
            case .failed, .cancelled: .failed
            case .usage: .usage
            case .wrongPassphrase: .wrongPassphrase
            case .notFound: .notFound
            case .refused: .refused
            case .locked(let reason): reason.isCutOff ? .cutOff : .failed
            case .damaged: .damaged
            }
    }
}
