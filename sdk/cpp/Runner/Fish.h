// The fish's records, and their world.
namespace Pool {

using namespace GameWorld::Pool;

// Within the world, `Fish` is a method.
using Swimmer = GameWorld::Pool::Fish;

struct StartHeader {
    std::int32_t Protocol, Seat, Team;
    std::uint32_t Seed;
    std::int32_t TotalWalls, Padding;
    double TickSeconds, Duration, PositionNoise, AngleNoise;
    std::array<double, TopGear + 1> Speeds, TurnRates;
    char Mission[40];
};
struct AreaDTO {
    double X, Y, Width, Height;
    operator Area() const { return {{X, Y}, Width, Height}; }
};
struct StateHeader {
    std::int32_t TotalFish, TotalBalls, TotalBars, TotalValues, Tick, IsFinished, Scores[2];
    double Time, TimeLeft, Width, Height;
    AreaDTO Target, RivalsTarget;
};
struct MotionDTO {
    double X, Y, Angle, VX, VY, Spin;
    Moving Of(int id) const { return {{{X, Y}, Angle}, VX, VY, Spin, id}; }
};
struct FishDTO { MotionDTO Motion; double Waiting; std::int32_t Id, Team, Speed, Turn; };
struct BallDTO { MotionDTO Motion; double Radius; std::int32_t Id, Worth; };
struct BarDTO { MotionDTO Motion; double Length, Width, ReversesIn; std::int32_t Id, Padding; };
struct ValueDTO { double Value; char Name[40]; };

static_assert(sizeof(StartHeader) == 336 && sizeof(StateHeader) == 128 && sizeof(FishDTO) == 72 && sizeof(BarDTO) == 80);

class World final : public Replying<IWorld> {
public:
    void ReadStart(Link& link) {
        const auto start = link.Read<StartHeader>();
        team_ = start.Team;
        rules_ = {start.Seed, start.Mission, start.TickSeconds, start.Duration, start.PositionNoise, start.AngleNoise,
                  start.Speeds, start.TurnRates, ReadWalls(link, start.TotalWalls)};
        for (Wall& wall : rules_.Walls) wall.IsRound = link.Read<std::int32_t>();
    }

    // Returns false when the match is over.
    bool ReadState(Link& link) {
        header_ = link.Read<StateHeader>();
        fish_.clear(), mine_.clear(), enemies_.clear(), balls_.clear(), bars_.clear(), values_.clear(), BeginReply();
        for (int i = 0; i < header_.TotalFish; ++i) {
            const auto dto = link.Read<FishDTO>();
            const bool isMine = dto.Team == team_;
            fish_.push_back({dto.Motion.Of(dto.Id), dto.Team, isMine, dto.Speed, dto.Turn, dto.Waiting});
            (isMine ? mine_ : enemies_).push_back(fish_.back());
            if (isMine) controls_.push_back({{0, Straight}, {}, dto.Id});
        }
        for (int i = 0; i < header_.TotalBalls; ++i) {
            const auto dto = link.Read<BallDTO>();
            balls_.push_back({dto.Motion.Of(dto.Id), dto.Radius, dto.Worth});
        }
        for (int i = 0; i < header_.TotalBars; ++i) {
            const auto dto = link.Read<BarDTO>();
            bars_.push_back({dto.Motion.Of(dto.Id), dto.Length, dto.Width, dto.ReversesIn});
        }
        for (int i = 0; i < header_.TotalValues; ++i) values_.push_back(link.Read<ValueDTO>());
        return !header_.IsFinished;
    }

    const Swimmer& Me() const override { return mine_.at(0); }
    const std::vector<Swimmer>& Fish() const override { return fish_; }
    const std::vector<Swimmer>& Mine() const override { return mine_; }
    const std::vector<Swimmer>& Enemies() const override { return enemies_; }
    const std::vector<Ball>& Balls() const override { return balls_; }
    const std::vector<Bar>& Moving() const override { return bars_; }
    Area Target() const override { return header_.Target; }
    Area RivalsTarget() const override { return header_.RivalsTarget; }
    int Tick() const override { return header_.Tick; }
    double Time() const override { return header_.Time; }
    double TimeLeft() const override { return header_.TimeLeft; }
    double Width() const override { return header_.Width; }
    double Height() const override { return header_.Height; }
    int Team() const override { return team_; }
    std::array<int, 2> Scores() const override { return {header_.Scores[0], header_.Scores[1]}; }
    const GameWorld::Pool::Rules& Rules() const override { return rules_; }

    double Value(const std::string& name) const override {
        std::string known;
        for (const ValueDTO& value : values_) {
            if (name == value.Name) return value.Value;
            known += std::string(" ") + value.Name;
        }
        throw std::invalid_argument("this mission has no value called " + name + ". It has:" + known);
    }

    int TurnGear(double rate) const override {
        const auto isNearer = [&](double a, double b) { return std::abs(a - rate) < std::abs(b - rate); };
        return static_cast<int>(std::min_element(rules_.TurnRates.begin(), rules_.TurnRates.end(), isNearer) - rules_.TurnRates.begin());
    }

    void Swim(const Swimmer& fish, int speed, int turn) override {
        UnitControlDTO& control = ControlOf(fish.Id);
        control.Controls[0] = speed, control.Controls[1] = turn;
    }

private:
    GameWorld::Pool::Rules rules_;
    StateHeader header_{};
    int team_ = 0;
    std::vector<Swimmer> fish_, mine_, enemies_;
    std::vector<Ball> balls_;
    std::vector<Bar> bars_;
    std::vector<ValueDTO> values_;
};

}  // namespace Pool
