// RoboMaster's world, which is filled from its messages.
namespace RoboMaster {

using namespace GameWorld::RoboMaster;
namespace wire = messages::robomaster;

static_assert(static_cast<int>(Kind::Infantry) == wire::RobotClass::Infantry);
static_assert(static_cast<int>(Kind::Hero) == wire::RobotClass::Hero);
static_assert(static_cast<int>(Kind::Sentry) == wire::RobotClass::Sentry);

class World final : public Navigation::RoboMasterHelpers<BaseWorld<IWorld, wire::UnitControlDTO>, Robot> {
public:
    void ReadStart(RecordReader payload) {
        wire::Start start;
        start.ReadFrom(payload);
        const wire::StartHeader& header = start.Header;
        team_ = header.Team;
        width_ = header.Width;
        height_ = header.Height;
        rules_.Seed = header.Seed;
        rules_.VictoryReward = header.VictoryReward;
        rules_.Tick = header.TickSeconds;
        rules_.Duration = header.Duration;
        rules_.MaxSpeed = header.MaxSpeed;
        rules_.MaxTurnRate = header.MaxTurnRate;
        rules_.Vision = header.Vision;
        rules_.Radius = header.Radius;
        rules_.Centre = {header.CentreX, header.CentreY};
        rules_.Reload = {header.ReloadX, header.ReloadY};
        rules_.Walls = WallsFrom(start.Walls);
    }

    // Returns false when the match is over.
    bool ReadState(RecordReader payload) {
        state_.ReadFrom(payload);
        units_.clear();
        mine_.clear();
        enemies_.clear();
        BeginReply();
        for (std::size_t i = 0; i < state_.Units.Count(); ++i) {
            const auto dto = state_.Units[i];
            units_.push_back({{{dto.X, dto.Y}, dto.Angle}, dto.Id, dto.Team, static_cast<Kind>(dto.Class),
                              dto.IsMine, dto.IsAlive, dto.InCentre, dto.InReload, dto.Health, dto.MaxHealth,
                              dto.Bullets, dto.MaxBullets, dto.Cooldown, dto.Rebirth, state_.Headings[i]});
            const Robot& robot = units_.back();
            if (robot.IsMine) AddControl(robot.Id);
            if (robot.IsAlive && robot.IsMine) mine_.push_back(robot);
            if (robot.IsAlive && robot.Team != team_) enemies_.push_back(robot);
        }
        return !state_.Header.IsFinished;
    }

    const Robot& Me() const override {
        const auto isMine = [](const Robot& robot) { return robot.IsMine; };
        return mine_.empty() ? *std::find_if(units_.begin(), units_.end(), isMine) : mine_[0];
    }
    const std::vector<Robot>& Mine() const override { return mine_; }
    const std::vector<Robot>& Enemies() const override { return enemies_; }
    const std::vector<Robot>& Units() const override { return units_; }
    int Tick() const override { return state_.Header.Tick; }
    double Time() const override { return state_.Header.Time; }
    double TimeLeft() const override { return state_.Header.TimeLeft; }
    int Team() const override { return team_; }
    std::array<int, 2> Scores() const override { return {state_.Header.RedScore, state_.Header.BlueScore}; }
    double Width() const override { return width_; }
    double Height() const override { return height_; }
    int Reward() const override { return state_.Header.Reward; }
    const GameWorld::RoboMaster::Rules& Rules() const override { return rules_; }

    // This is the separating axis test, of the segment against each wall grown by the margin.
    bool IsClear(Point from, Point to, double margin) const override {
        const double pathX = to.X - from.X, pathY = to.Y - from.Y;
        return std::none_of(rules_.Walls.begin(), rules_.Walls.end(), [&](const Wall& wall) {
            const double halfX = wall.Length / 2 + margin, halfY = wall.Width / 2 + margin;
            const double offsetX = from.X + pathX / 2 - wall.X, offsetY = from.Y + pathY / 2 - wall.Y;
            return std::abs(offsetX) < halfX + std::abs(pathX) / 2 && std::abs(offsetY) < halfY + std::abs(pathY) / 2 &&
                   std::abs(pathX * offsetY - pathY * offsetX) <= halfX * std::abs(pathY) + halfY * std::abs(pathX);
        });
    }

    void Drive(const Robot& robot, double velocity, double rotation) override {
        CheckMotorScale(velocity, rotation);
        ControlOf(robot.Id).Velocity = ClampCommand(velocity);
        ControlOf(robot.Id).Rotation = ClampCommand(rotation);
    }
    void Attack(const Robot& robot) override { ControlOf(robot.Id).Attack = true; }

private:
    GameWorld::RoboMaster::Rules rules_;
    wire::State state_;
    int team_ = 0;
    double width_ = 0, height_ = 0;
    std::vector<Robot> units_, mine_, enemies_;
};

}  // namespace RoboMaster
