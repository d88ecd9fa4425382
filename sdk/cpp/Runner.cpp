// Plays a C++ strategy: connects to the match, and calls its Move each tick. It is compiled apart
// from the strategy, whose macros therefore can't reach it.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <stdexcept>

#include "Common/IWorld.h"

using namespace GameWorld::Strategy;

// Entry.inc, after the strategy's source, defines these and calls BotfieldMain.
void BotfieldStart();
void BotfieldMove(IWorld* world);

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

constexpr int OutOfMemory = 66;
constexpr std::size_t MostNotes = 256;
enum Kind : std::uint32_t { Start = 1, Ready = 2, State = 3, Reply = 4 };

struct FrameHeader { std::uint32_t Length, Kind; };
struct StartHeader {
    std::int32_t Protocol, Seat, Team;
    std::uint32_t Seed;
    std::int32_t TotalWalls, Health, ReloadTicks, FullChargeTicks;
    double TickSeconds, Duration, Wheelbase, TopSpeed, Damage;
};
struct WallDTO { double X, Y, Angle, Length, Width; };
struct StateHeader {
    std::int32_t TotalUnits, TotalObstacles, Tick;
    double Width, Height;
    std::int32_t CurrentTeam, TotalTeams, IsFinished;
};
struct UnitDTO { double X, Y, Angle, Radius; std::int32_t Charge, HP, TeamId, Id; };
struct ObstacleDTO { double X, Y, Angle, Radius; std::int32_t Id; };
struct ClockDTO { double Time, TimeLeft; };
struct MotionDTO { double VX, VY, Spin, RawX, RawY, RawAngle, RawAge; };
struct EffectsDTO { double Shield, FastReload; };
struct ItemsHeader { std::int32_t TotalShots, TotalPickups; };
struct ShotDTO { double X, Y, VX, VY; std::int32_t TeamId, Damage; };
struct PickupDTO { double X, Y, Radius, TimeLeft; std::int32_t Kind; };
struct ControlHeader { std::int32_t TotalUnits, IsCrashed; char Name[31]; char Padding; };
struct UnitControlDTO {
    double LeftControl, RightControl;
    bool IsStartCharging, Fire;
    char Padding[2];
    std::int32_t UnitId;
};
struct ReplyExtra { std::int32_t Tick, TotalNotes; };
struct NoteDTO { std::int32_t Kind; std::uint32_t Colour; double A, B, C, D; char Text[48]; };

static_assert(sizeof(StartHeader) == 72 && sizeof(StateHeader) == 48 && sizeof(UnitDTO) == 48);
static_assert(sizeof(ObstacleDTO) == 40 && sizeof(ControlHeader) == 40);
static_assert(sizeof(UnitControlDTO) == 24 && sizeof(NoteDTO) == 88);

[[noreturn]] void Quit(int status, const char* message) {
    std::fprintf(stderr, "%s\n", message);
    std::_Exit(status);
}

// Copies as much as fits before a closing zero, and never part of a character.
template <std::size_t Size>
void CopyText(char (&to)[Size], const std::string& text) {
    std::size_t length = std::min(text.size(), Size - 1);
    while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;
    std::memcpy(to, text.data(), length);
}

std::string Variable(const char* name) {
    const char* value = std::getenv(name);
    if (!value) Quit(2, "botfield runs a strategy: botfield sim mine.cpp idle");
    return value;
}

class Link {
public:
    explicit Link(const std::string& address) {
#ifdef _WIN32
        WSADATA data;
        WSAStartup(MAKEWORD(2, 2), &data);
#endif
        const std::size_t colon = address.rfind(':'), bracket = address[0] == '[';
        const std::string host = address.substr(bracket, colon - 2 * bracket);
        if (host == "fd") {  // A confined strategy inherits its socket.
            socket_ = std::atoi(address.c_str() + colon + 1);
            return;
        }
#ifdef BOTFIELD_PACKAGED  // It plays only on its own computer, and a static program can't look up names.
        sockaddr_in local{};
        local.sin_family = AF_INET;
        local.sin_port = htons(static_cast<std::uint16_t>(std::atoi(address.c_str() + colon + 1)));
        local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        socket_ = socket(AF_INET, SOCK_STREAM, 0);
        const bool found = host == "127.0.0.1" && connect(socket_, reinterpret_cast<sockaddr*>(&local), sizeof local) == 0;
#else
        addrinfo wanted{}, *found = nullptr;
        wanted.ai_socktype = SOCK_STREAM;
        if (getaddrinfo(host.c_str(), address.c_str() + colon + 1, &wanted, &found) != 0) found = nullptr;
        for (; found; found = found->ai_next) {
            socket_ = socket(found->ai_family, SOCK_STREAM, 0);
            if (connect(socket_, found->ai_addr, static_cast<int>(found->ai_addrlen)) == 0) break;
        }
#endif
        if (!found) Quit(1, "Nothing answers at that address: check it, and that the match is waiting.");
        const int on = 1;
        setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, reinterpret_cast<const char*>(&on), sizeof on);
    }

    void Send(const std::string& bytes) {
        for (std::size_t done = 0; done < bytes.size();) {
            const auto sent = send(socket_, bytes.data() + done, static_cast<int>(bytes.size() - done), 0);
            if (sent <= 0) Quit(1, "The match has ended this strategy.");
            done += sent;
        }
    }

    // Waits for the next frame, and returns its kind.
    std::uint32_t NextFrame() {
        filled_ -= end_;
        std::memmove(&received_[0], &received_[end_], filled_);
        FillTo(sizeof(FrameHeader));
        if (received_.compare(0, 7, "{\"type\"") == 0) Quit(1, "The match refused this token.");
        next_ = 0, end_ = sizeof(FrameHeader);
        const auto header = Read<FrameHeader>();
        FillTo(end_ += header.Length);
        return header.Kind;
    }

    // The frame's next record. What a newer botfield adds after the known ones is never read.
    template <class Record>
    Record Read() {
        Record record;
        if (next_ + sizeof record > end_) Quit(1, "The match sent a message that is too short.");
        std::memcpy(&record, &received_[next_], sizeof record);
        next_ += sizeof record;
        return record;
    }

private:
    void FillTo(std::size_t size) {
        if (received_.size() <= size) received_.resize(2 * size);
        while (filled_ < size) {
            const auto got = recv(socket_, &received_[filled_], static_cast<int>(received_.size() - filled_), 0);
            if (got <= 0) Quit(1, "The match has ended this strategy.");
            filled_ += got;
        }
    }

    SOCKET socket_{};
    std::string received_ = std::string(8192, 0);
    std::size_t filled_ = 0, next_ = 0, end_ = 0;
};

template <class Record>
void Append(std::string& bytes, const Record* records, std::size_t count = 1) {
    if (count) bytes.append(reinterpret_cast<const char*>(records), count * sizeof(Record));
}

template <class Dto>
void Place(Body& body, const Dto& dto) {
    body.X = dto.X, body.Y = dto.Y, body.Angle = dto.Angle, body.Radius = dto.Radius, body.Id = dto.Id;
}

void SetMotion(Body& body, const MotionDTO& dto) {
    body.VX = dto.VX, body.VY = dto.VY, body.Spin = dto.Spin, body.RawAge = dto.RawAge;
    body.Raw.X = dto.RawX, body.Raw.Y = dto.RawY, body.Raw.Angle = dto.RawAngle;
}

class World final : public IWorld {
public:
    void ReadStart(Link& link) {
        const auto start = link.Read<StartHeader>();
        rules_ = {start.Seed, start.Health, start.ReloadTicks, start.FullChargeTicks, start.Damage,
                  start.TickSeconds, start.Duration, start.Wheelbase, start.TopSpeed, {}, 0};
        for (int i = 0; i < start.TotalWalls; ++i) {
            const auto wall = link.Read<WallDTO>();
            rules_.Walls.push_back({{{wall.X, wall.Y}, wall.Angle}, wall.Length, wall.Width});
        }
        rules_.ShotSpeed = link.Read<double>();
    }

    // Returns false when the match is over.
    bool ReadState(Link& link) {
        header_ = link.Read<StateHeader>();
        units_.resize(header_.TotalUnits), obstacles_.resize(header_.TotalObstacles);
        for (Unit& unit : units_) {
            const auto dto = link.Read<UnitDTO>();
            Place(unit, dto);
            unit.Team = dto.TeamId, unit.Health = dto.HP, unit.Charge = dto.Charge;
        }
        for (Body& obstacle : obstacles_) Place(obstacle, link.Read<ObstacleDTO>());
        clock_ = link.Read<ClockDTO>();
        for (Unit& unit : units_) SetMotion(unit, link.Read<MotionDTO>());
        for (Body& obstacle : obstacles_) SetMotion(obstacle, link.Read<MotionDTO>());
        ReadItems(link);
        mine_.clear(), enemies_.clear(), controls_.clear(), notes_.clear();
        for (const Unit& unit : units_) {
            if (unit.Team == Team()) controls_.push_back({0, 0, false, false, {}, unit.Id});
            if (unit.Health > 0) (unit.Team == Team() ? mine_ : enemies_).push_back(unit);
        }
        return !header_.IsFinished;
    }

    void WriteReply(std::string& bytes, const std::string& name, bool isCrashed) const {
        ControlHeader control{static_cast<std::int32_t>(controls_.size()), isCrashed, {}, 0};
        CopyText(control.Name, name);
        const ReplyExtra extra{header_.Tick, static_cast<std::int32_t>(notes_.size())};
        const std::size_t length = sizeof control + controls_.size() * sizeof(UnitControlDTO) +
                                   sizeof extra + notes_.size() * sizeof(NoteDTO);
        const FrameHeader frame{static_cast<std::uint32_t>(length), Reply};
        bytes.clear();
        Append(bytes, &frame), Append(bytes, &control), Append(bytes, controls_.data(), controls_.size());
        Append(bytes, &extra), Append(bytes, notes_.data(), notes_.size());
    }

    const Unit& Me() const override { return mine_.empty() ? units_.at(controls_.at(0).UnitId) : mine_[0]; }
    const Unit& Enemy() const override {
        const Unit* nearest = &enemies_.at(0);
        for (const Unit& enemy : enemies_) {
            if (Me().DistanceTo(enemy) < Me().DistanceTo(*nearest)) nearest = &enemy;
        }
        return *nearest;
    }
    const std::vector<Unit>& Mine() const override { return mine_; }
    const std::vector<Unit>& Enemies() const override { return enemies_; }
    const std::vector<Unit>& Units() const override { return units_; }
    const std::vector<Body>& Obstacles() const override { return obstacles_; }
    const std::vector<Shot>& Shots() const override { return shots_; }
    const std::vector<Pickup>& Pickups() const override { return pickups_; }
    int Tick() const override { return header_.Tick; }
    double Time() const override { return clock_.Time; }
    double TimeLeft() const override { return clock_.TimeLeft; }
    int Team() const override { return header_.CurrentTeam; }
    double Width() const override { return header_.Width; }
    double Height() const override { return header_.Height; }
    const GameWorld::Strategy::Rules& Rules() const override { return rules_; }

    void Drive(const Unit& unit, double left, double right) override {
        ControlOf(unit).LeftControl = Power(left), ControlOf(unit).RightControl = Power(right);
    }
    void StartCharging(const Unit& unit) override { ControlOf(unit).IsStartCharging = true; }
    void Fire(const Unit& unit) override { ControlOf(unit).Fire = true; }

    void DrawLine(Point from, Point to, std::uint32_t colour) override { Note({1, colour, from.X, from.Y, to.X, to.Y, {}}, ""); }
    void DrawCircle(Point at, double radius, std::uint32_t colour) override { Note({2, colour, at.X, at.Y, radius, 0, {}}, ""); }
    void DrawText(Point at, const std::string& text, std::uint32_t colour) override { Note({3, colour, at.X, at.Y, 0, 0, {}}, text); }
    void Plot(const std::string& name, double value) override { Note({4, 0, value, 0, 0, 0, {}}, name); }

private:
    void ReadItems(Link& link) {
        for (Unit& unit : units_) {
            const auto dto = link.Read<EffectsDTO>();
            unit.Shield = dto.Shield, unit.FastReload = dto.FastReload;
        }
        const auto items = link.Read<ItemsHeader>();
        shots_.resize(items.TotalShots), pickups_.resize(items.TotalPickups);
        for (Shot& shot : shots_) {
            const auto dto = link.Read<ShotDTO>();
            shot = {{{dto.X, dto.Y}, std::atan2(dto.VY, dto.VX)}, dto.VX, dto.VY, dto.TeamId, dto.Damage};
        }
        for (Pickup& pickup : pickups_) {
            const auto dto = link.Read<PickupDTO>();
            pickup = {{dto.X, dto.Y}, dto.Radius, dto.TimeLeft, static_cast<PickupKind>(dto.Kind)};
        }
    }

    double Power(double value) {
        if (!std::isnan(value)) return std::max(-1.0, std::min(1.0, value));
        if (!hasWarned_) std::puts("botfield: a motor command is NaN, which counts as 0");
        hasWarned_ = true;
        return 0;
    }

    UnitControlDTO& ControlOf(const Unit& unit) {
        for (UnitControlDTO& control : controls_) {
            if (control.UnitId == unit.Id) return control;
        }
        throw std::invalid_argument("unit " + std::to_string(unit.Id) + " is not yours: command Me() or Mine()");
    }

    void Note(NoteDTO note, const std::string& text) {
        CopyText(note.Text, text);
        if (notes_.size() < MostNotes && std::isfinite(note.A + note.B + note.C + note.D)) notes_.push_back(note);
    }

    GameWorld::Strategy::Rules rules_;
    StateHeader header_{};
    ClockDTO clock_{};
    std::vector<Unit> units_, mine_, enemies_;
    std::vector<Body> obstacles_;
    std::vector<Shot> shots_;
    std::vector<Pickup> pickups_;
    std::vector<UnitControlDTO> controls_;
    std::vector<NoteDTO> notes_;
    bool hasWarned_ = false;
};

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

}  // namespace

int BotfieldMain() {
    // Unbuffered, so that what is printed just before a crash is in the log.
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    std::setvbuf(stderr, nullptr, _IONBF, 0);
    if (std::getenv("BOTFIELD_DEBUG")) {
        std::printf("Attach your debugger to process %d, then press Enter here.\n", static_cast<int>(getpid()));
        std::getchar();
    }
    const std::string name = Variable("BOTFIELD_NAME");
    Link link(Variable("BOTFIELD_ADDRESS"));
    link.Send("{\"token\":" + Quoted(Variable("BOTFIELD_TOKEN")) + ",\"encoding\":\"binary\",\"name\":" + Quoted(name) + "}\n");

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
            const bool survived = Survives([&] { BotfieldMove(&world); });
            world.WriteReply(bytes, name, !survived);
            link.Send(bytes);
            if (!survived) return 1;
        }
    }
}
