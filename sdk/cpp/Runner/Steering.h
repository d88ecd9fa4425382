// Turns a goal into one robot's commands. A power is a share of the top speed or rate of turn.
namespace Navigation {

// The rate of turn for each radian of error, and the speed for each metre left, both a second.
constexpr double TurnGain = 10, ApproachGain = 4;
// The largest share of an error that one tick may correct. More would overshoot with long ticks.
constexpr double MaxCorrection = 0.5;
// The speed falls with the heading's error, and is 0 from this many radians.
constexpr double MaxDrivingError = 0.8;
// A smaller error, in radians, isn't corrected.
constexpr double TurnTolerance = 0.015;
// A robot has arrived within this share of its radius.
constexpr double Arrival = 0.15;
// Once a turn has ended, only this many radians begin another, so that noise can't rock the robot.
constexpr double TurnRestart = 0.04;
// Hobby motors ignore a command under about this, and some need the second to move at all.
constexpr double DeadBand = 0.1, MinCommand = 0.17;
// A wheel stands still rather than run this much slower than the other one, and maybe reverse.
constexpr double MinWheelRatio = 0.15;
// The least seconds between two reversals of a motor. Less is more agile, but wears real gears.
constexpr double MinReversalInterval = 0.6;
// A robot faces its target when its gun or its front is within this many radians.
constexpr double FacingTolerance = 0.05;
// A robot whose move was cancelled backs off with this power, for this many seconds.
constexpr double BackOffPower = 0.3, BackOffTime = 0.3;
// A slower turn than this power gains the second in each tick, until it overcomes any dead band.
constexpr double SlowTurn = 0.4, TurnBoost = 0.03;

// The command that makes a motor run at about `power`.
double PastDeadBand(double power) {
    return power == 0 ? 0 : std::copysign(std::max(MinCommand, DeadBand + (1 - DeadBand) * std::abs(power)), power);
}

// How fast a robot drives and turns at a command of 1, and the seconds between commands.
struct Chassis {
    double TopSpeed, TopSpin, Tick;

    double TurnPower(double error) const {
        const double power = std::min(TurnGain, MaxCorrection / Tick) * error / TopSpin;
        return std::abs(error) > TurnTolerance ? Clamp(power, -1, 1) : 0;
    }

    double ForwardPower(Leg leg) const {
        const double power = std::min(ApproachGain, MaxCorrection / Tick) * leg.Remaining / TopSpeed;
        return std::min(1.0, power) * std::max(0.0, 1 - std::abs(leg.Error) / MaxDrivingError);
    }
};

// The direction in which a motor last ran, and the time until which it must keep to it.
struct Motor {
    double Direction = 0, HeldUntil = 0;

    double Allowed(double power, double time) const {
        return time < HeldUntil && power * Direction < 0 ? 0 : Clamp(power, -1, 1);
    }

    Motor After(double power, double time) const {
        if (power == 0 || power * Direction > 0) return *this;
        return {std::copysign(1.0, power), time + MinReversalInterval * std::abs(Direction)};
    }
};

// One robot in one tick.
struct Situation {
    Surroundings Around;
    Mover Me;
    double Angle, Heading;
    Chassis Limits;
    double Time;
};

// A forward and a turning power, and whether the robot has arrived or faces its target.
struct Motion {
    double Forward, Turn;
    bool IsDone;
};

// What steering one robot remembers between ticks.
class Steering {
public:
    explicit Steering(double radius) : follower_(Arrival * radius) {}

    Motion DriveTo(const Situation& now, Point goal) {
        const std::optional<Leg> leg = follower_.Follow(now.Around, now.Me, now.Angle, goal, now.Time);
        if (!leg) return {0, 0, follower_.HasArrived()};
        return {now.Limits.ForwardPower(*leg), now.Limits.TurnPower(leg->Error), false};
    }

    Motion TurnTo(const Situation& now, Point target) {
        const Point here = now.Me.Disc.Centre;
        if (IsSame(here, target) || !std::isfinite(target.X + target.Y)) return {0, 0, IsSame(here, target)};
        const double error = TurnToward(here, now.Angle, now.Around.AimPoint(now.Me, target));
        const double turn = isTurning_ || std::abs(error) > TurnRestart ? now.Limits.TurnPower(error) : 0;
        isTurning_ = turn != 0;
        return {0, turn, std::abs(TurnToward(here, now.Heading, target)) < FacingTolerance};
    }

    // The left and the right motor's commands. Turning comes before driving.
    std::array<double, 2> WheelCommands(Motion motion, const Situation& now) {
        // Of several calls in one tick, only the last reaches the motors.
        if (std::exchange(time_, now.Time) != now.Time) motors_ = nextMotors_;
        const double forward = std::min(motion.Forward, 1 - std::abs(motion.Turn));
        std::array<double, 2> powers{forward - motion.Turn, forward + motion.Turn}, shifts{};
        for (const int side : {0, 1}) {
            if (std::abs(powers[side]) < MinWheelRatio * (forward + std::abs(motion.Turn))) powers[side] = 0;
            shifts[side] = motors_[side].Allowed(powers[side], time_) - powers[side];
        }
        // If one motor may not reverse yet, the other makes up the rate of turn.
        const double shift = std::abs(shifts[0]) > std::abs(shifts[1]) ? shifts[0] : shifts[1];
        for (const int side : {0, 1}) {
            powers[side] = motors_[side].Allowed(powers[side] + shift, time_);
            nextMotors_[side] = motors_[side].After(powers[side], time_);
        }
        return {PastDeadBand(powers[0]), PastDeadBand(powers[1])};
    }

    // RoboMaster's velocity and rotation. There, a move that would collide is lost.
    std::array<double, 2> ChassisCommands(Motion motion, const Situation& now) {
        const std::array<double, 3> pose{now.Me.Disc.Centre.X, now.Me.Disc.Centre.Y, now.Angle};
        const bool isNextTick = now.Time > time_ && now.Time - time_ < 1.5 * now.Limits.Tick;
        if (isNextTick && pose == lastPose_) {
            backOffPower_ = now.Time < backOffUntil_ ? -backOffPower_ : -BackOffPower;
            backOffUntil_ = now.Time + BackOffTime;
        }
        time_ = now.Time;
        lastPose_ = pose;
        const bool isSlowTurn = motion.Forward == 0 && motion.Turn != 0 && std::abs(motion.Turn) < SlowTurn;
        const double boost = isSlowTurn && motion.Turn * slowTurn_ > 0 ? slowTurn_ : 0;
        slowTurn_ = isSlowTurn ? boost + std::copysign(TurnBoost, motion.Turn) : 0;
        if (motion.Forward == 0 && motion.Turn == 0) {
            time_ = -Infinity;
        } else if (now.Time < backOffUntil_) {
            return {backOffPower_, 0};
        }
        return {PastDeadBand(motion.Forward), PastDeadBand(motion.Turn + boost)};
    }

private:
    PathFollower follower_;
    bool isTurning_ = true;
    double time_ = -Infinity;
    std::array<Motor, 2> motors_{}, nextMotors_{};
    std::array<double, 3> lastPose_{Infinity, 0, 0};
    double backOffUntil_ = 0, backOffPower_ = BackOffPower, slowTurn_ = 0;
};

}  // namespace Navigation
