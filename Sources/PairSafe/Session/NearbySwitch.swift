import PairSafeProtocol

/// Turns the nearby rule of an open safe on and off.
struct NearbySwitch: Sendable {
    let context: SessionContext
    let consent: Guarded<Consent>

    var isOn: Bool { consent.look { $0.nearby?.isOn == true } }

    func set(_ isWanted: Bool, asking permissions: Permissions, during call: CallContext) throws {
        if isWanted { try turnOn() } else { try turnOff(asking: permissions, during: call) }
        try permissions.partnerRequests.storeRules()
    }

    private func turnOn() throws {
        guard consent.look(\.nearby) != nil else { throw NearbyWording.unknown(to: context.partner) }
        if !isOn, let fault = NearbyWording.fault(try context.connection.nearbyProbe.run(on: context.connection)) {
            throw NearbyWording.tooFar(because: fault)
        }
        // Sent under the monitor, here and below, so that the partner hears of two changes in their order.
        let wasOn = consent.update {
            let wasOn = $0.nearby?.isOn == true
            $0.nearby?.turnOn()
            context.connection.send(.nearby(true))
            return wasOn
        }
        if !wasOn { context.items.log.note(.ruleChanged, by: .you, about: .nearbyRule(isOn: true)) }
    }

    private func turnOff(asking permissions: Permissions, during call: CallContext) throws {
        guard let rule = consent.look(\.nearby), rule.isOn else { return }
        try permissions.request(.endNearby, during: call)
        try consent.update {
            $0.nearby?.turnOff(agreedIn: rule.term)
            guard $0.nearby?.isOn == false else {
                throw PairSafeError(.refused, .declined, "The nearby rule was turned on again meanwhile, and stays.")
            }
            context.connection.send(.nearby(false))
        }
        context.items.log.note(.ruleChanged, by: .you, about: .nearbyRule(isOn: false))
    }
}
