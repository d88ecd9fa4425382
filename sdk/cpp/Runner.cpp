// Plays a C++ strategy: connects to the match, and calls its Move each tick. It is compiled apart
// from the strategy, whose macros therefore can't reach it.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <stdexcept>

#include "Common/Fish.h"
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

namespace {

#include "Runner/Link.h"
#include "Runner/Replying.h"
#include "Runner/Duel.h"
#include "Runner/Fish.h"
#include "Runner/RoboMaster.h"

constexpr int OutOfMemory = 66;

std::string Variable(const char* name) {
    const char* value = std::getenv(name);
    if (!value) Quit(2, "botfield runs a strategy: botfield sim mine.cpp idle");
    return value;
}

// Runs the strategy's code, and returns false if an exception escaped from it.
template <class Code>
bool Survives(Code code) {
    try {
        code();
        return true;
    } catch (const std::bad_alloc&) {
        Quit(OutOfMemory, "std::bad_alloc: there is not enough memory");
    } catch (const std::exception& error) {
        std::fprintf(stderr, "An exception was not caught: %s\n", error.what());
    } catch (...) {
        std::fputs("An exception was not caught.\n", stderr);
    }
    return false;
}

std::string Quoted(const std::string& text) {
    std::string quoted = "\"";
    for (const char character : text) {
        if (character == '"' || character == '\\') quoted += '\\';
        if (static_cast<unsigned char>(character) >= ' ') quoted += character;
    }
    return quoted + '"';
}

template <class World>
int Play(Link& link, const std::string& name) {
    World world;
    std::string bytes;
    for (;;) {
        const std::uint32_t kind = link.NextFrame();
        if (kind == Start) {
            world.ReadStart(link);
            std::srand(world.Rules().Seed);
            if (!Survives(BotfieldStart)) return 1;
            const FrameHeader ready{0, Ready};
            Append(bytes, &ready);
            link.Send(bytes);
        } else if (kind == State) {
            if (!world.ReadState(link)) return 0;
            const bool survived = Survives([&] { BotfieldMove(world.Shown()); });
            world.WriteReply(bytes, name, !survived);
            link.Send(bytes);
            if (!survived) return 1;
        }
    }
}

}  // namespace

int BotfieldMain() {
    // Unbuffered, so that what is printed just before a crash is in the log.
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    std::setvbuf(stderr, nullptr, _IONBF, 0);
    if (std::getenv("BOTFIELD_DEBUG")) {
        std::printf("Attach your debugger to process %d, then press Enter here.\n", static_cast<int>(getpid()));
        std::getchar();
    }
    const std::string name = Variable("BOTFIELD_NAME"), game = BotfieldGame();
    Link link(Variable("BOTFIELD_ADDRESS"));
    link.Send("{\"token\":" + Quoted(Variable("BOTFIELD_TOKEN")) + ",\"encoding\":\"binary\",\"name\":" + Quoted(name) +
              ",\"game\":" + Quoted(game) + "}\n");
    if (game == "fish") return Play<Pool::World>(link, name);
    return game == "robomaster" ? Play<RoboMaster::World>(link, name) : Play<Duel::World>(link, name);
}
