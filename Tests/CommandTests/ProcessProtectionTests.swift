import Glibc
import PairSafe
import Testing

private func isDumpable() -> Bool {
    let getDumpable: Int32 = 3
    let prctl = unsafeBitCast(dlsym(dlopen(nil, RTLD_LAZY), "prctl"), to: (@convention(c) (Int32) -> Int32).self)
    return prctl(getDumpable) != 0
}

@Suite struct ProcessProtectionTests {
    @Test func aProgramThatUsesTheLibraryLeavesNoCore() async {
        await #expect(processExitsWith: .success) {
            #expect(isDumpable())
            _ = try? await Home(path: Array("/nonexistent".utf8)).unlock(.generate(), for: "test")
            var limit = rlimit()
            getrlimit(__rlimit_resource_t(RLIMIT_CORE.rawValue), &limit)
            #expect(!isDumpable() && limit.rlim_max <= 1)
        }
    }
}
