import PairSafe
import PairSafeBrowsing

/// Something that fills the screen above the status line.
protocol Scene: AnyObject {
    func follow(_ items: [Item])
    func frame(in area: Box, painter: Painter) -> SceneFrame
    func handle(_ key: RawScreen.Key) -> SceneRequest?
    /// Takes in what the last key has brought about. False while that is still under way, and later keys must wait.
    func settle() -> Bool
}

extension Scene {
    func settle() -> Bool { true }
}

typealias KeyList = [(keys: String, meaning: String)]

/// A scene in which one item can be chosen.
protocol ItemScene: Scene {
    var chosenItem: Item? { get }
    var keyList: KeyList { get }
    /// True if the chosen item has the screen to itself.
    var isViewing: Bool { get }
    var isPlayingSlides: Bool { get }
    func stopSlides()
    func reveal(_ item: Item)
}

struct SceneFrame {
    var panels: [Box: Panel]
    /// For the status line, unescaped.
    var name: String = ""
    var details: String = ""
    var keys: String = ""
    /// Shown where there is no room for `keys`.
    var fewestKeys: String = ""
    /// Takes the place of all those.
    var message: String?
    /// The chosen item's kind, once it is loaded.
    var kind: String = ""
    var redrawAfter: Duration?
    var request: SceneRequest?
}

enum SceneRequest {
    case leave
    case fail(PairSafeError)
    case play(Item)
    /// A photo's clip, which starts this far into the item.
    case playMotion(Item, from: Int)
    /// `failure` is for the prompt, if the item is viewed alone and no password is typed.
    case askPassword(PasswordSlot, failure: PairSafeError)
}

extension Item {
    func starred(_ text: String) -> String { Favourites.contains(self) ? text + " ★" : text }
}
