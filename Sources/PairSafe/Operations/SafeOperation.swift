/// One of the person's calls on an open safe, from its start to its end.
protocol SafeOperation {
    var session: SafeSession { get }
    var call: CallContext { get }
}

extension SafeOperation {
    var itemSet: ItemSet { session.context.items }
    var files: ItemFiles { itemSet.files }
    var keys: any KeySource { itemSet.keys }
    var partner: String { itemSet.partner }
    var person: any BlockingPerson { call.person }
    var meter: ProgressMeter { session.context.meter }

    @discardableResult
    func catchUp() throws -> CatchingUp.Remainder { try session.synchroniser.catchUp(during: call) }
}
