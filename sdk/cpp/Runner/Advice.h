// Tells a strategy's author of a mistake or a crash. A message begins with the addresses of the
// calls that are running, which botfield turns into the strategy's file and line.

// botfield sets this character, by which it knows advice. It is null under a debugger.
const char* const AdviceMarker = std::getenv("BOTFIELD_ADVICE_MARKER");

// The running calls, the innermost first, as offsets from the start of the program.
struct CallStack {
    static constexpr int MaxCalls = 24;
    std::uintptr_t Offsets[MaxCalls];
    int Count = 0;

    // Returns the calls that led here. Only Linux gives any.
    static CallStack Here() {
        CallStack stack;
#ifdef __linux__
        const auto add = [](_Unwind_Context* context, void* data) {
            CallStack& calls = *static_cast<CallStack*>(data);
            int isInterrupted = 0;
            const std::uintptr_t address = _Unwind_GetIPInfo(context, &isInterrupted);
            // A return address is just after its call, and may be on the next line.
            calls.Offsets[calls.Count++] = address - !isInterrupted - reinterpret_cast<std::uintptr_t>(&__ehdr_start);
            return calls.Count < MaxCalls ? _URC_NO_REASON : _URC_END_OF_STACK;
        };
        _Unwind_Backtrace(add, &stack);
#endif
        return stack;
    }
};

// Adds a message to the log. It allocates nothing, since it may run in a signal handler.
void Report(const CallStack& stack, const char* severity, const char* text) {
    char line[1000];
    int length = std::snprintf(line, sizeof line, "%.1s%s", AdviceMarker ? AdviceMarker : "", AdviceMarker ? "@" : "botfield");
    for (int i = 0; AdviceMarker && i < stack.Count; ++i) {
        length += std::snprintf(line + length, sizeof line - length, "%llx,", static_cast<unsigned long long>(stack.Offsets[i]));
    }
    length += std::snprintf(line + length, sizeof line - length, ": %s: %.500s\n", severity, text);
    if (write(2, line, length) < 0) return;
}

// Warns of a likely mistake, the first time only. `text` must be a constant.
void Warn(const char* text) {
    static std::vector<const char*> given;
    if (std::find(given.begin(), given.end(), text) != given.end()) return;
    given.push_back(text);
    Report(CallStack::Here(), "warning", text);
}

// Whether the strategy's own code is running, and not the runner's.
volatile bool isInStrategy = false;

// Reports an exception that nothing catches. The stack is still as it was at the throw.
[[noreturn]] void OnUncaughtException() {
    // The exit status by which botfield knows that the strategy ran out of memory.
    constexpr int OutOfMemory = 66;
    const CallStack stack = CallStack::Here();
    int status = 1;
    std::string text = "an exception was not caught";
    try {
        if (std::current_exception()) throw;
        text = "std::terminate() was called";
    } catch (const std::bad_alloc&) {
        status = OutOfMemory;
        text = "std::bad_alloc: there is not enough memory";
    } catch (const std::out_of_range& error) {
        text = std::string("an index or a key is out of range. A list may be empty, so test its size() first: ") + error.what();
    } catch (const std::exception& error) {
        text = text + ": " + error.what();
    } catch (...) {
    }
    Report(stack, "error", text.c_str());
    std::_Exit(status);
}

void OnExit() {
    if (!isInStrategy) return;
    Report(CallStack::Here(), "error", "exit() ends the strategy, which loses the match. To end this tick, write `return;`");
}

#ifdef __linux__
// An address near the top of the stack.
std::uintptr_t stackTop = 0;

const char* DescribeSignal(int signal, std::uintptr_t address) {
    constexpr std::uintptr_t NullPageBytes = 1 << 16, MaxStackBytes = 1 << 30;
    // botfield sends this when a limit is passed, and completes the empty message.
    if (signal == SIGURG) return "";
    if (signal == SIGFPE) return "a whole number is divided by zero, with / or %. Test the divisor with `if` first";
    if (signal == SIGABRT) {
        return "a check failed, which the log's line above names. Most often an index is past the end of a vector, "
               "or the vector is empty: indices start at 0, so test its size() first";
    }
    if (signal == SIGILL || signal == SIGTRAP) {
        return "this can't be run: it divides by zero, uses a null pointer, or ends a function that must `return` a value";
    }
    if (address < NullPageBytes) return "a null pointer is used. Test it with `if (pointer)` first, or make it point to something";
    if (stackTop - address < MaxStackBytes) {
        return "the stack overflowed: a function calls itself without end, or a local array is too large. "
               "botfield calls Move again in every tick, so just return, and keep large arrays in a std::vector";
    }
    return "memory that isn't yours is used: an index is out of range, or a pointer was never set or is from an earlier tick";
}

void OnSignal(int signal, siginfo_t* info, void*) {
    if (isInStrategy) Report(CallStack::Here(), "error", DescribeSignal(signal, reinterpret_cast<std::uintptr_t>(info->si_addr)));
    if (signal == SIGURG) std::_Exit(1);
    // The handler has been reset, so this ends the program as the signal would have.
    raise(signal);
}
#endif

// Makes every way in which a strategy can end report its line.
void ReportCrashes() {
    std::atexit(OnExit);
    // A debugger should get the crash itself.
    if (std::getenv("BOTFIELD_DEBUG")) return;
    std::set_terminate(OnUncaughtException);
#ifdef __linux__
    // The unwinder may allocate on its first use, which a signal handler must not.
    CallStack::Here();
    stackTop = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    // The handler has a stack of its own, since the usual one may have overflowed.
    static char handlerStack[1 << 16];
    stack_t stack{};
    stack.ss_sp = handlerStack;
    stack.ss_size = sizeof handlerStack;
    sigaltstack(&stack, nullptr);
    struct sigaction action {};
    action.sa_sigaction = OnSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGURG}) sigaction(signal, &action, nullptr);
#endif
}

// Follows how a duel's strategy uses its guns, for advice at the end of the match.
class GunUse {
public:
    void NoteCharging() { hasCharged_ = true; }

    void NoteFire(int charge) {
        if (!hasFired_ || (mostCharge_ == 0 && charge > 0)) firedAt_ = CallStack::Here();
        hasFired_ = true;
        mostCharge_ = std::max(mostCharge_, charge);
    }

    void Review(int fullCharge) const {
        if (hasFired_ && !hasCharged_) {
            Report(firedAt_, "warning",
                   "Fire did nothing in this match, because the gun was never charged. "
                   "Call world->StartCharging(me) first, and fire in a later tick");
        } else if (fullCharge >= MinFullCharge && mostCharge_ > 0 && mostCharge_ <= WeakCharge * fullCharge) {
            Report(firedAt_, "warning",
                   "this fires as soon as the gun starts to charge, which does next to no damage. Charge counts ticks, "
                   "so wait for it: `if (me.Charge > 0.9 * world->Rules().FullCharge) world->Fire(me);`");
        }
    }

private:
    // A shot with at most this fraction of the full charge does next to no damage.
    static constexpr double WeakCharge = 0.05;
    // A gun that fills in fewer ticks than this has no charge worth waiting for.
    static constexpr int MinFullCharge = 20;

    bool hasCharged_ = false, hasFired_ = false;
    int mostCharge_ = 0;
    CallStack firedAt_;
};
