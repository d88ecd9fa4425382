// Plays a C++ strategy: connects to the match, and calls its Move each tick. It is compiled apart
// from the strategy, whose macros therefore can't reach it.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <exception>
#include <new>
#include <queue>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "Common/Fish.h"
#include "Common/General.h"
#include "Common/IWorld.h"
#include "Common/RoboMaster.h"

// Entry.inc, after the strategy's source, defines these and calls BotfieldMain.
const char* BotfieldGame();
void BotfieldStart();
void BotfieldMove(void* world);

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <winsock2.h>
#include <ws2tcpip.h>
#include <io.h>
#include <process.h>
#undef DrawText
#else
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>
using SOCKET = int;
#endif

#ifdef __linux__
#include <signal.h>
#include <unwind.h>
// The linker puts this symbol at the start of the program.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start;
#endif

namespace {

// Each of these headers needs those before it.
#include "Runner/Advice.h"
#include "Runner/Records.h"
#include "Runner/Messages.h"
#include "Runner/Connection.h"
#include "Runner/BaseWorld.h"
#include "Runner/Geometry.h"
#include "Runner/Planner.h"
#include "Runner/Navigation.h"
#include "Runner/Steering.h"
#include "Runner/Helpers.h"
#include "Runner/Duel.h"
#include "Runner/Fish.h"
#include "Runner/General.h"
#include "Runner/RoboMaster.h"

// Returns an environment variable that botfield sets, or quits if there is none.
std::string RequiredVariable(const char* name) {
    const char* value = std::getenv(name);
    if (!value) Quit(2, "botfield runs a strategy: botfield sim mine.cpp idle");
    return value;
}

// Runs the strategy's code. An exception is not caught, so that its line can still be found.
template <class Code>
void RunStrategy(Code code) {
    isInStrategy = true;
    code();
    isInStrategy = false;
}

// Returns the text as a JSON string, without its control characters.
std::string Quoted(const std::string& text) {
    std::string quoted = "\"";
    for (const char character : text) {
        if (character == '"' || character == '\\') quoted += '\\';
        if (static_cast<unsigned char>(character) >= ' ') quoted += character;
    }
    return quoted + '"';
}

// Answers every message until the match is over, and returns the exit status.
template <class World>
int Play(Connection& connection, const std::string& name) {
    World world;
    for (;;) {
        const std::uint32_t kind = connection.NextFrame();
        if (kind == messages::FrameKind::Start) {
            world.ReadStart(connection.Payload());
            std::srand(world.Rules().Seed);
            RunStrategy(BotfieldStart);
            connection.SendFrame(messages::FrameKind::Ready, [](std::string&) {});
        } else if (kind == messages::FrameKind::State) {
            if (!world.ReadState(connection.Payload())) return 0;
            RunStrategy([&] { BotfieldMove(world.AsInterface()); });
            connection.SendFrame(messages::FrameKind::Reply, [&](std::string& bytes) { world.AppendReply(bytes, name); });
        }
    }
}

}  // namespace

// The compiler calls this for an index outside a plain array. The strategy goes on, as it would
// have without the check.
extern "C" void __ubsan_handle_out_of_bounds(void*, void*) {
    Warn("an index is outside its array, which spoils other values or crashes later. An array of size N has the indices 0 to N - 1");
}

int BotfieldMain() {
    // Output is unbuffered, so that what is printed just before a crash is in the log.
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    std::setvbuf(stderr, nullptr, _IONBF, 0);
    if (std::getenv("BOTFIELD_DEBUG")) {
        std::printf("Attach your debugger to process %d, then press Enter here.\n", static_cast<int>(getpid()));
        std::getchar();
    }
    ReportCrashes();
    const std::string name = RequiredVariable("BOTFIELD_NAME");
    const std::string game = BotfieldGame();
    Connection connection(RequiredVariable("BOTFIELD_ADDRESS"));
    connection.Send("{\"token\":" + Quoted(RequiredVariable("BOTFIELD_TOKEN")) + ",\"encoding\":\"binary\",\"name\":" +
                    Quoted(name) + ",\"game\":" + Quoted(game) + "}\n");
    if (game == "fish") return Play<Pool::World>(connection, name);
    if (game == "general") return Play<General::World>(connection, name);
    if (game == "robomaster") return Play<RoboMaster::World>(connection, name);
    return Play<Duel::World>(connection, name);
}
