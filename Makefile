PREFIX ?= /usr/local
DESTDIR ?=

PROGRAM := .build/bin/pairsafe
WINDOW := .build/bin/pairsafe-desktop
TOOLS := .build/tools
# Debian's own interpreter, which sees the python3-* packages; another on PATH would not.
PYTHON := /usr/bin/python3
PYTEST := $(PYTHON) -m pytest --quiet -p no:cacheprovider
RELEASE := --configuration release --static-swift-stdlib --disable-local-rpath
# One build serves the fuzzers, which need its coverage counters, and "make sanitize".
SANITIZED := --scratch-path .build/sanitized --sanitize address -Xswiftc -gline-tables-only \
	-Xswiftc -sanitize-coverage=edge,trace-cmp,inline-8bit-counters,pc-table
# Every commit that was released, in full. "make compatibility" runs each against the present program.
RELEASED_COMMITS := e6ba4f0ecf1b856fb4d4491df4ed0d6629d6a36b
RELEASED_PROGRAMS := $(RELEASED_COMMITS:%=.build/released/%/pairsafe)
RELEASED_APIS := $(RELEASED_COMMITS:%=.build/released/%/api.json)
SLOW_SUITES := TamperingTests|DowngradeTests|HistoryTests|InterruptionTests|InboxTests|ForwardingTests|UnseenRemovalTests|LogDamageTests|RecoveryTests|MovingInTests
FUZZ := .build/fuzz
FUZZ_SECONDS ?= 600

SWIFT_PATHS := Package.swift Sources Tests Wordlist Example/Package.swift Example/Sources
# Folders are listed too, so that deleting a file rebuilds the program.
SOURCES := Package.swift $(shell find Sources Wordlist)
TYPED_PYTHON = $(shell find * -name '*.py' -not -path 'Tests/*')

# Debian 12's libcrypto lacks ML-KEM. Without another, its tests are skipped, and the script says so.
WITH_ML_KEM = LD_LIBRARY_PATH=$$(Scripts/ml-kem.sh --fetch)

export PYTHONDONTWRITEBYTECODE := 1

.PHONY: build demo test lint unit-test end-to-end-test model example slow-test reach fuzz sanitize soak bench bench-scale
.PHONY: desktop demo-desktop translation-template
.PHONY: check layers build-tests compatibility released deb portable try-install test-debian13 install uninstall clean
# Two apt-get runs, or two Swift builds, would only wait for each other's lock.
.NOTPARALLEL:
.DELETE_ON_ERROR:

build: $(PROGRAM)

# A file target, so that "sudo make install" after "make" needs no toolchain on root's PATH.
$(PROGRAM): $(SOURCES)
	@Scripts/install-packages.sh build
	PAIRSAFE_LINKED_IN="$$(Scripts/linked-in.sh)" swift build $(RELEASE) --product pairsafe
	install -D --strip "$$(swift build $(RELEASE) --show-bin-path)/pairsafe" $@

desktop: $(PROGRAM) $(WINDOW)

# In a build folder of its own, since its manifest differs.
$(WINDOW): Package.swift $(shell find Sources/PairSafeDesktop Sources/PairSafeWire Sources/CDesktop Sources/CAdwaita Sources/CGettext)
	@Scripts/install-packages.sh build desktop
	PAIRSAFE_DESKTOP=1 swift build $(RELEASE) --scratch-path .build/desktop --product pairsafe-desktop -Xswiftc -warnings-as-errors
	install -D --strip .build/desktop/release/pairsafe-desktop $@

demo-desktop: desktop
	@Scripts/install-packages.sh $(if $(value FILES),,demo)
	@Scripts/demo-desktop.sh $(WINDOW) $${FILES:+"$$FILES"}

translation-template:
	@Scripts/install-packages.sh desktop
	@mkdir -p .build
	Scripts/translations.sh template .build/pairsafe-desktop.pot

# FILES=dir uses your own files. It reaches the shell as a variable, so any name is safe.
demo:
	@Scripts/install-packages.sh build $(if $(value FILES),,demo)
	@$(MAKE) --no-print-directory build
	@Scripts/demo.sh $(PROGRAM) $${FILES:+"$$FILES"}

test:
	@Scripts/test.sh

lint: $(TOOLS)/installed
	@Scripts/install-packages.sh lint
	swift format lint --strict --parallel --recursive $(SWIFT_PATHS)
	shellcheck .ci/run Scripts/*.sh Protocol/model/*.sh
	$(TOOLS)/bin/ruff check .
	$(TOOLS)/bin/ruff format --check .
	$(TOOLS)/bin/mypy $(TYPED_PYTHON)
	$(TOOLS)/bin/python Wordlist/check.py

# The quick loop: every test that needs neither the release build nor more than a few seconds.
check: lint layers build-tests
	$(WITH_ML_KEM) swift test --skip-build --skip '$(SLOW_SUITES)' $${ONLY:+--filter "$$ONLY"}

layers:
	@Scripts/install-packages.sh lint
	$(PYTEST) Tests/Layers

build-tests:
	@Scripts/install-packages.sh build
	swift build --build-tests -debug-info-format none -Xswiftc -warnings-as-errors

# ONLY=word runs the tests whose name, suite or target contains it.
unit-test: build-tests
	$(WITH_ML_KEM) swift test --skip-build $${ONLY:+--filter "$$ONLY"}

# ONLY=word runs the tests whose name or file name contains it.
end-to-end-test: desktop
	@Scripts/install-packages.sh test
	@Scripts/ml-kem.sh --fetch >/dev/null || true
	$(PYTHON) -m pytest Tests/EndToEnd --program=$(PROGRAM) --numprocesses 3 -k "$${ONLY:-}"

# ONLY=word works here too.
compatibility: $(PROGRAM) released
	@Scripts/install-packages.sh test
	Scripts/dump-api.sh . .build/bin/api.json
	$(PYTEST) Tests/PublicAPI
	$(PYTHON) -m pytest Tests/EndToEnd/test_released*.py --program=$(PROGRAM) $(RELEASED_PROGRAMS:%=--released=%) \
		--numprocesses 3 -k "$${ONLY:-}"

released: $(RELEASED_PROGRAMS) $(RELEASED_APIS)

# A commit never changes, so this has no prerequisite and is built once.
.build/released/%/pairsafe .build/released/%/api.json:
	Scripts/build-released.sh $* $(@D)

model:
	@Scripts/install-packages.sh test
	Protocol/model/check.sh

example:
	@Scripts/install-packages.sh build
	Scripts/check-example.sh

# What "make test" does in small, at full size.
slow-test: $(PROGRAM)
	@Scripts/install-packages.sh test
	$(PYTHON) -m pytest Tests/EndToEnd --program=$(PROGRAM) --kills 200 --files 200000 -m '' \
		-k 'slow or lost_to_a_kill or many_files'

# REACH='--only cut' passes options on.
reach: $(PROGRAM)
	@Scripts/install-packages.sh reach
	$(PYTHON) Scripts/reach.py $(PROGRAM) $(REACH)

# TARGETS="state ledger" runs only those.
fuzz: $(FUZZ)/fuzz
	@$(WITH_ML_KEM) Scripts/fuzz.sh run $(FUZZ) $(FUZZ_SECONDS) $(TARGETS)

$(FUZZ)/fuzz: $(SOURCES) $(shell find Tests/Fuzz) Scripts/fuzz.sh
	@Scripts/install-packages.sh build
	swift build $(SANITIZED) --product pairsafe
	Scripts/fuzz.sh build .build/sanitized/debug $(FUZZ)

# SEEDS=FIRST-LAST chooses the simulation's histories, here and below.
sanitize:
	@Scripts/install-packages.sh build test
	SEEDS=$${SEEDS:-1-20} $(WITH_ML_KEM) swift test $(SANITIZED) --disable-xctest
	swift build $(SANITIZED) --product pairsafe
	$(PYTHON) -m pytest Tests/EndToEnd --program=.build/sanitized/debug/pairsafe --numprocesses 2

soak:
	@Scripts/install-packages.sh build
	SEEDS=$${SEEDS:-1-100000} swift test --scratch-path .build/soak --configuration release \
		--filter nothingIsLostAndNothingReturns

# Needs root. ONLY=large,mount picks rows, RUNS=n repeats them, DIVISOR=n shrinks them, FOLDER=dir picks the disk,
# and IMAGE=1 makes a new ext4 in an image file there. KEEP=dir keeps that image in dir, so that "make bench-scale"
# fills its safes only once. NO_PEERS=1 times only pairsafe and the floor in the rows large, medium and small.
bench: desktop
	@Scripts/install-packages.sh bench
	@$(PYTHON) Scripts/bench/run.py $(PROGRAM) --only "$${ONLY:-}" $${RUNS:+--runs "$$RUNS"} \
		$${DIVISOR:+--divisor "$$DIVISOR"} $${FOLDER:+--folder "$$FOLDER"} $${IMAGE:+--image} \
		$${KEEP:+--keep "$$KEEP"} $${NO_PEERS:+--no-peers}

bench-scale:
	@$(MAKE) --no-print-directory bench ONLY=scale IMAGE=1

$(TOOLS)/installed: Scripts/requirements.txt
	@Scripts/install-packages.sh lint
	$(PYTHON) -m venv --clear $(TOOLS)
	$(TOOLS)/bin/pip install --quiet --requirement $<
	touch $@

deb: desktop
	@Scripts/install-packages.sh deb
	Scripts/package.sh $(PROGRAM) .build
	Scripts/package-desktop.sh $(WINDOW) .build

portable: $(PROGRAM)
	@Scripts/install-packages.sh portable
	Scripts/portable.sh $(PROGRAM) .build

# These two need root. SYSTEMS=dir keeps the minimal systems that they fetch, for the next run.
try-install: $(PROGRAM)
	@Scripts/install-packages.sh deb portable systems
	package=$$(Scripts/package.sh $(PROGRAM) .build) && archive=$$(Scripts/portable.sh $(PROGRAM) .build) && \
		Scripts/try-install.sh "$$package" "$$archive"

# ONLY=word works here too.
test-debian13: desktop
	@Scripts/install-packages.sh deb systems
	package=$$(Scripts/package.sh $(PROGRAM) .build) && window=$$(Scripts/package-desktop.sh $(WINDOW) .build) && \
		Scripts/test-on-debian13.sh "$$package" "$$window" -k "$${ONLY:-}"

install: $(PROGRAM)
	Scripts/install.sh add $(PROGRAM) "$(DESTDIR)$(PREFIX)"

uninstall:
	Scripts/install.sh remove "$(DESTDIR)$(PREFIX)"

clean:
	rm -rf .build
