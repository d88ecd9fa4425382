// The fish's world, which is filled from its messages.
namespace Pool {

using namespace GameWorld::Pool;
namespace wire = messages::fish;

// Inside World the name `Fish` is a method's, so the struct needs another.
using FishBody = GameWorld::Pool::Fish;

Area AreaFrom(const wire::AreaDTO& dto) { return {{dto.X, dto.Y}, dto.Width, dto.Height}; }

// Returns the shared part of a FishDTO, a BallDTO or a BarDTO.
template <class Dto>
Moving MovingFrom(const Dto& dto) {
    const wire::KinematicsDTO& motion = dto.Motion;
    return {{{motion.X, motion.Y}, motion.Angle}, motion.VX, motion.VY, motion.Spin, dto.Id};
}

class World final : public Navigation::FishHelpers<BaseWorld<IWorld, wire::UnitControlDTO>, FishBody> {
public:
    void ReadStart(RecordReader payload) {
        wire::Start start;
        start.ReadFrom(payload);
        const wire::StartHeader& header = start.Header;
        team_ = header.Team;
        rules_.Seed = header.Seed;
        rules_.Mission = header.Mission;
        rules_.Tick = header.TickSeconds;
        rules_.Duration = header.Duration;
        rules_.PositionNoise = header.PositionNoise;
        rules_.AngleNoise = header.AngleNoise;
        std::copy_n(header.Speeds, rules_.Speeds.size(), rules_.Speeds.begin());
        std::copy_n(header.TurnRates, rules_.TurnRates.size(), rules_.TurnRates.begin());
        rules_.Walls = WallsFrom(start.Walls);
        for (std::size_t i = 0; i < rules_.Walls.size(); ++i) rules_.Walls[i].IsRound = start.IsRound[i];
    }

    // Returns false when the match is over.
    bool ReadState(RecordReader payload) {
        state_.ReadFrom(payload);
        fish_.clear();
        mine_.clear();
        enemies_.clear();
        BeginReply();
        for (std::size_t i = 0; i < state_.Fish.Count(); ++i) {
            const auto dto = state_.Fish[i];
            const bool isMine = dto.Team == team_;
            fish_.push_back({MovingFrom(dto), dto.Team, isMine, dto.Speed, dto.Turn, dto.Waiting});
            (isMine ? mine_ : enemies_).push_back(fish_.back());
            if (isMine) AddControl(dto.Id).Turn = Straight;
        }
        balls_.clear();
        for (std::size_t i = 0; i < state_.Balls.Count(); ++i) {
            const auto dto = state_.Balls[i];
            balls_.push_back({MovingFrom(dto), dto.Radius, dto.Worth});
        }
        bars_.clear();
        for (std::size_t i = 0; i < state_.Bars.Count(); ++i) {
            const auto dto = state_.Bars[i];
            bars_.push_back({MovingFrom(dto), dto.Length, dto.Width, dto.ReversesIn});
        }
        return !state_.Header.IsFinished;
    }

    const FishBody& Me() const override { return mine_.at(0); }
    const std::vector<FishBody>& Fish() const override { return fish_; }
    const std::vector<FishBody>& Mine() const override { return mine_; }
    const std::vector<FishBody>& Enemies() const override { return enemies_; }
    const std::vector<Ball>& Balls() const override { return balls_; }
    const std::vector<Bar>& Moving() const override { return bars_; }
    Area Target() const override { return AreaFrom(state_.Header.Target); }
    Area RivalsTarget() const override { return AreaFrom(state_.Header.RivalsTarget); }
    int Tick() const override { return state_.Header.Tick; }
    double Time() const override { return state_.Header.Time; }
    double TimeLeft() const override { return state_.Header.TimeLeft; }
    double Width() const override { return state_.Header.Width; }
    double Height() const override { return state_.Header.Height; }
    int Team() const override { return team_; }
    std::array<int, 2> Scores() const override { return {state_.Header.Scores[0], state_.Header.Scores[1]}; }
    const GameWorld::Pool::Rules& Rules() const override { return rules_; }

    double Value(const std::string& name) const override {
        std::string known;
        for (std::size_t i = 0; i < state_.Values.Count(); ++i) {
            const auto value = state_.Values[i];
            if (name == value.Name) return value.Value;
            known += std::string(" ") + value.Name;
        }
        throw std::invalid_argument("this mission has no value called " + name + ". It has:" + known);
    }

    int TurnGear(double rate) const override {
        const auto isNearer = [&](double a, double b) { return std::abs(a - rate) < std::abs(b - rate); };
        return static_cast<int>(std::min_element(rules_.TurnRates.begin(), rules_.TurnRates.end(), isNearer) - rules_.TurnRates.begin());
    }

    void Swim(const FishBody& fish, int speed, int turn) override {
        if (std::min(speed, turn) < 0 || std::max(speed, turn) > GameWorld::Pool::TopGear) {
            Warn("a gear is out of range or no whole number, so the nearest is used: give whole numbers from 0 to 14");
        }
        wire::UnitControlDTO& control = ControlOf(fish.Id);
        control.Speed = speed;
        control.Turn = turn;
    }

private:
    GameWorld::Pool::Rules rules_;
    wire::State state_;
    int team_ = 0;
    std::vector<FishBody> fish_, mine_, enemies_;
    std::vector<Ball> balls_;
    std::vector<Bar> bars_;
};

}  // namespace Pool
