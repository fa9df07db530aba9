import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

@Suite struct FellowshipTests {
    private static let view = SharedLook.View(
        item: .random(), page: 1, zoomSteps: 0, centre: [0, 0], isSlideshow: false)
    private static let steps: [SharedLook] = [.invite, .accept, .leave, .show(view)]

    @Test(arguments: [Fellowship.apart, .inviting, .invited, .leading], steps)
    func nothingThatThePartnerSaysMakesUsFollow(state: Fellowship, step: SharedLook) {
        var state = state
        #expect(!state.receive(step).contains(.show(Self.view)) && state != .following)
    }

    @Test(arguments: [Fellowship.apart, .invited, .following]) func weLeadOnlyAfterInviting(state: Fellowship) {
        var state = state
        #expect(!state.receive(.accept).contains(.lead))
    }

    @Test func aYesFollowsUntilEitherLeaves() {
        var (ana, ben) = (Fellowship.apart, Fellowship.apart)
        #expect(ana.toggle() == [.send(.invite)] && ben.receive(.invite) == [.ask])
        #expect(ben.answer(isYes: true) == [.send(.accept)] && ana.receive(.accept) == [.lead])
        #expect(ben.receive(.show(Self.view)) == [.show(Self.view)])
        #expect(ben.toggle() == [.send(.leave)] && ana.receive(.leave) == [.partnerLeft])
        #expect([ana, ben] == [.apart, .apart])
    }

    @Test func twoInvitationsThatCrossBothEnd() {
        var (ana, ben) = (Fellowship.inviting, Fellowship.inviting)
        #expect(ana.receive(.invite) == [.partnerLeft] && ben.receive(.invite) == [.partnerLeft])
        #expect([ana, ben] == [.apart, .apart])
    }
}
