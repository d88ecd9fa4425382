// The general view's world, which is filled from its messages.
namespace General {

using namespace GameWorld::General;
namespace wire = messages::general;

// Inside World the name `Zone` is a method's, so the struct needs another.
using ZoneArea = GameWorld::General::Zone;

Body BodyFrom(const wire::BodyDTO& dto) {
    const Pose raw{{dto.RawX, dto.RawY}, dto.RawAngle};
    return {{{dto.X, dto.Y}, dto.Angle}, dto.Id, dto.Radius, dto.VX, dto.VY, dto.Spin, raw, dto.RawAge};
}

Robot RobotFrom(const wire::RobotDTO& dto) { return {BodyFrom(dto.Body), dto.Team, dto.Heading, dto.Limit}; }

ZoneArea ZoneFrom(const wire::ZoneDTO& dto) {
    return {{dto.X, dto.Y}, dto.Name, dto.Team, dto.IsRound != 0, dto.Width, dto.Height, dto.Width / 2};
}

std::string NameFrom(const wire::NameDTO& dto) { return dto.Name; }

// Overwrites `things` with what `convert` makes of each record.
template <class Thing, class Dto, class Convert>
void Fill(std::vector<Thing>& things, RecordList<Dto> records, Convert convert) {
    things.clear();
    for (std::size_t i = 0; i < records.Count(); ++i) things.push_back(convert(records[i]));
}

std::map<std::string, double> ValuesFrom(RecordList<wire::ValueDTO> records) {
    std::map<std::string, double> values;
    for (std::size_t i = 0; i < records.Count(); ++i) values[records[i].Name] = records[i].Value;
    return values;
}

// Returns the error for a name that is not among `known`.
std::invalid_argument Unknown(const std::string& kind, const std::string& name, const std::vector<std::string>& known) {
    std::string listed;
    for (auto it = known.begin(); it != known.end(); ++it) {
        if (std::find(known.begin(), it, *it) == it) listed += (listed.empty() ? "" : ", ") + *it;
    }
    return std::invalid_argument("this game has no " + kind + " called `" + name + "`. Its " + kind + "s: " + (listed.empty() ? "none" : listed));
}

template <class Thing>
Optional<Thing> Nearest(const std::vector<Thing>& things, const Point& to) {
    const auto isNearer = [&](const Thing& a, const Thing& b) { return to.DistanceTo(a) < to.DistanceTo(b); };
    if (things.empty()) return {};
    return *std::min_element(things.begin(), things.end(), isNearer);
}

class World final : public Navigation::WheeledHelpers<BaseWorld<IWorld, wire::UnitControlDTO>, Robot> {
public:
    void ReadStart(RecordReader payload) {
        wire::Start start;
        start.ReadFrom(payload);
        team_ = start.Header.Team;
        rules_.Seed = start.Header.Seed;
        rules_.Game = start.Header.Game;
        rules_.Settings = ValuesFrom(start.Settings);
        rules_.Walls = WallsFrom(start.Walls);
        for (std::size_t i = 0; i < rules_.Walls.size(); ++i) rules_.Walls[i].IsProjected = start.IsProjected[i];
        Fill(rules_.Actions, start.Actions, NameFrom);
        Fill(zoneNames_, start.Zones, NameFrom);
    }

    // Returns false when the match is over.
    bool ReadState(RecordReader payload) {
        state_.ReadFrom(payload);
        Fill(robots_, state_.Robots, RobotFrom);
        Fill(balls_, state_.Balls, BodyFrom);
        Fill(obstacles_, state_.Obstacles, BodyFrom);
        Fill(zones_, state_.Zones, ZoneFrom);
        Fill(scores_, state_.Scores, [](std::int32_t score) { return score; });
        values_ = ValuesFrom(state_.Values);
        mine_.clear();
        teammates_.clear();
        enemies_.clear();
        BeginReply();
        for (const Robot& robot : robots_) {
            const bool isMine = robot.Team == team_;
            if (isMine) AddControl(robot.Id);
            if (isMine && !mine_.empty()) teammates_.push_back(robot);
            (isMine ? mine_ : enemies_).push_back(robot);
        }
        return !state_.Header.IsFinished;
    }

    const Robot& Me() const override { return mine_.at(0); }
    const std::vector<Robot>& Mine() const override { return mine_; }
    const std::vector<Robot>& Teammates() const override { return teammates_; }
    const std::vector<Robot>& Enemies() const override { return enemies_; }
    const std::vector<Robot>& Robots() const override { return robots_; }
    const std::vector<Body>& Balls() const override { return balls_; }
    const std::vector<Body>& Obstacles() const override { return obstacles_; }
    const std::vector<ZoneArea>& Zones() const override { return zones_; }
    const std::map<std::string, double>& Values() const override { return values_; }
    Optional<Robot> Enemy() const override { return Nearest(enemies_, Me()); }
    Optional<Body> Ball() const override { return Nearest(balls_, Me()); }
    int Tick() const override { return state_.Header.Tick; }
    double Time() const override { return state_.Header.Time; }
    double TimeLeft() const override { return state_.Header.TimeLeft; }
    double Width() const override { return state_.Header.Width; }
    double Height() const override { return state_.Header.Height; }
    int Team() const override { return team_; }
    const std::vector<int>& Scores() const override { return scores_; }
    const GameWorld::General::Rules& Rules() const override { return rules_; }

    Optional<ZoneArea> Zone(const std::string& name, std::optional<int> team) const override {
        if (!std::count(zoneNames_.begin(), zoneNames_.end(), name)) throw Unknown("zone", name, zoneNames_);
        for (const ZoneArea& zone : zones_) {
            if (zone.Name == name && (!team || zone.Team == *team)) return zone;
        }
        return {};
    }

    Optional<double> Value(const std::string& name) const override {
        const auto found = values_.find(name);
        if (found == values_.end()) return {};
        return found->second;
    }

    double Setting(const std::string& name) const override {
        const auto found = rules_.Settings.find(name);
        if (found != rules_.Settings.end()) return found->second;
        std::vector<std::string> known;
        for (const auto& setting : rules_.Settings) known.push_back(setting.first);
        throw Unknown("setting", name, known);
    }

    void Drive(const Robot& robot, double left, double right) override {
        CheckMotorScale(left, right);
        wire::UnitControlDTO& control = ControlOf(robot.Id);
        control.LeftControl = ClampCommand(left);
        control.RightControl = ClampCommand(right);
    }

    void Perform(const Robot& robot, const std::string& action, double value) override {
        const std::vector<std::string>& names = rules_.Actions;
        const auto found = std::find(names.begin(), names.end(), action);
        if (found == names.end()) throw Unknown("action", action, names);
        ControlOf(robot.Id).Actions[found - names.begin()] = ClampCommand(value);
    }

private:
    GameWorld::General::Rules rules_;
    std::vector<std::string> zoneNames_;
    wire::State state_;
    int team_ = 0;
    std::vector<Robot> robots_, mine_, teammates_, enemies_;
    std::vector<Body> balls_, obstacles_;
    std::vector<ZoneArea> zones_;
    std::map<std::string, double> values_;
    std::vector<int> scores_;
};

}  // namespace General
