// Implements LineOfSight, Path, DriveTo, TurnTo and SwimTo. Each class is a layer over a game's BaseWorld.
namespace Navigation {

// DriveTo, TurnTo and Path, for robots that can turn on the spot.
template <class Base, class Robot>
class RobotHelpers : public Base {
public:
    std::vector<Point> Path(const Robot& robot, Point goal) const override {
        const Situation now = SituationOf(robot);
        return now.Around.Path(now.Me, goal);
    }
    bool DriveTo(const Robot& robot, Point goal) override { return Steer(robot, &Steering::DriveTo, goal); }
    bool TurnTo(const Robot& robot, Point target) override { return Steer(robot, &Steering::TurnTo, target); }

private:
    virtual Situation SituationOf(const Robot& robot) const = 0;
    virtual std::array<double, 2> Commands(Steering& steering, Motion motion, const Situation& now) const = 0;

    bool Steer(const Robot& robot, Motion (Steering::*manoeuvre)(const Situation&, Point), Point place) {
        const Situation now = SituationOf(robot);
        Steering& steering = steerings_.try_emplace(robot.Id, now.Me.Disc.Radius).first->second;
        const Motion motion = (steering.*manoeuvre)(now, place);
        const std::array<double, 2> commands = Commands(steering, motion, now);
        this->Drive(robot, commands[0], commands[1]);
        return motion.IsDone;
    }

    std::map<int, Steering> steerings_;
};

// What differs between the duel and the general view.
const auto& RobotsOf(const GameWorld::Strategy::IWorld& world) { return world.Units(); }
const auto& RobotsOf(const GameWorld::General::IWorld& world) { return world.Robots(); }
std::vector<GameWorld::Strategy::Body> BallsOf(const GameWorld::Strategy::IWorld&) { return {}; }
const auto& BallsOf(const GameWorld::General::IWorld& world) { return world.Balls(); }

Chassis ChassisOf(const GameWorld::Strategy::IWorld& world) {
    return {world.Rules().TopSpeed, 2 * world.Rules().TopSpeed / world.Rules().Wheelbase, world.Rules().Tick};
}

Chassis ChassisOf(const GameWorld::General::IWorld& world) {
    const double speed = world.Setting("robot.top_speed");
    return {speed, 2 * speed / world.Setting("robot.wheelbase"), world.Setting("tick")};
}

// For the duel and the general view.
template <class Base, class Robot>
class WheeledHelpers : public RobotHelpers<Base, Robot> {
public:
    bool LineOfSight(Point from, Point to, double margin) const override {
        Surroundings around = WallsAndObstacles();
        for (const Robot& robot : RobotsOf(*this)) {
            const bool isOnlyOwn = this->controls_.size() == 1 && this->controls_[0].UnitId == robot.Id;
            if (!isOnlyOwn) around.Movers.push_back(MoverOf(robot));
        }
        return around.LineOfSight(from, to, margin);
    }

private:
    Surroundings WallsAndObstacles() const {
        Surroundings around = Surroundings::Of(*this);
        for (const auto& obstacle : this->Obstacles()) around.Obstacles.push_back(MoverOf(obstacle).Disc);
        return around;
    }

    Situation SituationOf(const Robot& robot) const override {
        Situation now{WallsAndObstacles(), MoverOf(robot), robot.Angle, robot.Heading, ChassisOf(*this), this->Time()};
        for (const Robot& other : RobotsOf(*this)) now.Around.Movers.push_back(MoverOf(other));
        for (const auto& ball : BallsOf(*this)) now.Around.Movers.push_back(MoverOf(ball));
        return now;
    }

    std::array<double, 2> Commands(Steering& steering, Motion motion, const Situation& now) const override {
        return steering.WheelCommands(motion, now);
    }
};

template <class Base, class Robot>
class RoboMasterHelpers : public RobotHelpers<Base, Robot> {
public:
    bool LineOfSight(Point from, Point to, double margin) const override {
        return Surroundings::Of(*this).LineOfSight(from, to, margin);
    }

private:
    Situation SituationOf(const Robot& robot) const override {
        const auto& rules = this->Rules();
        const Chassis chassis{rules.MaxSpeed, rules.MaxTurnRate, rules.Tick};
        Situation now{Surroundings::Of(*this), {robot.Id, {robot, rules.Radius}}, robot.Angle, robot.Heading, chassis, this->Time()};
        for (const Robot& other : this->Units()) {
            if (other.IsAlive) now.Around.Movers.push_back({other.Id, {other, rules.Radius}});
        }
        return now;
    }

    std::array<double, 2> Commands(Steering& steering, Motion motion, const Situation& now) const override {
        return steering.ChassisCommands(motion, now);
    }
};

// The radius of the disc that stands for a fish, in metres. Its tail follows where its body went.
constexpr double FishRadius = 0.11;
// A fish has arrived within this many metres. Its position's noise allows no less.
constexpr double FishArrival = 0.07;
// A fish's rate of turn for each radian of error, and its speed for each metre left, a second.
constexpr double FishTurnGain = 1.5, FishApproachGain = 0.6;
// From this error in radians, a fish turns on the spot.
constexpr double FishMaxSwimmingError = 0.6;

// For the fish. Balls and other fish give way, so only walls and bars are avoided.
template <class Base, class Swimmer>
class FishHelpers : public Base {
public:
    bool LineOfSight(Point from, Point to, double margin) const override { return Around().LineOfSight(from, to, margin); }
    std::vector<Point> Path(const Swimmer& fish, Point goal) const override { return Around().Path({fish.Id, {fish, FishRadius}}, goal); }

    bool SwimTo(const Swimmer& fish, Point goal) override {
        PathFollower& follower = followers_.try_emplace(fish.Id, FishArrival).first->second;
        const auto leg = follower.Follow(Around(), {fish.Id, {fish, FishRadius}}, fish.Angle, goal, this->Time());
        if (!leg) {
            this->Swim(fish, 0, this->TurnGear(0));
            return follower.HasArrived();
        }
        const auto& speeds = this->Rules().Speeds;
        double speed = std::min(*std::max_element(speeds.begin(), speeds.end()), FishApproachGain * leg->Remaining);
        speed *= 1 - std::abs(leg->Error) / FishMaxSwimmingError;
        // A fish can't turn in speed gear 0.
        const auto isNearer = [&](double a, double b) { return std::abs(a - speed) < std::abs(b - speed); };
        const auto gear = std::min_element(speeds.begin() + 1, speeds.end(), isNearer) - speeds.begin();
        this->Swim(fish, static_cast<int>(gear), this->TurnGear(FishTurnGain * leg->Error));
        return false;
    }

private:
    Surroundings Around() const {
        Surroundings around = Surroundings::Of(*this);
        for (const auto& bar : this->Moving()) around.Walls.push_back(Box(bar, bar.Length, bar.Width));
        return around;
    }

    std::map<int, PathFollower> followers_;
};

}  // namespace Navigation
