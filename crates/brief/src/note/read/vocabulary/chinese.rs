//! Chinese, in Simplified characters. Traditional ones are folded into these.

use super::sense::Sense::*;
use super::sense::{Language, Topic};

#[rustfmt::skip]
pub(super) const PHRASES: Language = &[
    (Names(Topic::Goal), "目标, 任务, 目的, 这是什么, 在做什么"),
    (Names(Topic::Overview), "概述, 概览, 概况, 简介, 一句话"),
    (Names(Topic::Success), "验收标准, 完成标准, 成功标准, 成功指标"),
    (Names(Topic::Done), "已完成, 完成, 已做, 做了什么, 已实现, 已经完成"),
    (Names(Topic::State), "状态, 现状, 现况, 进度, 进展, 进行中, 正在进行"),
    (Names(Topic::Next), "下一步, 接下来, 要做, 该做, 下次继续, 下一阶段, 接手后, 优先事项"),
    (Names(Topic::Later), "待办, 待做, 待完成, 待处理, 未完成, 没做完, 后续, 剩余, 遗留, 需要接手"),
    (Names(Topic::Decisions), "决策, 决定, 决策记录, 设计决策, 技术决策, 用户决定"),
    (Names(Topic::Files), "文件, 档案, 参考, 参考资料"),
    (Names(Topic::Risks), "风险, 已知问题"),
    (Names(Topic::Questions), "问题, 待解决问题, 未决问题, 遗留问题, 开放问题, 待确认, 待确认问题, 阻塞"),
    (Names(Topic::Verify), "验证, 如何验证, 验证方法, 验证方式"),
    (Names(Topic::Barred),
        "不要做, 不做, 别做, 禁止, 不在范围, 不在范围内, 范围外, 非目标, 已取消, 已放弃, 暂不做, 暂不处理, 红线"),
    (Names(Topic::Notes), "备注, 注意, 约束, 限制, 背景, 上下文, 规则, 原则, 说明, 提示, 技术栈, 所需时间, 前置条件"),
    (Padding,
        "当前, 目前, 现在, 关键, 重要, 主要, 核心, 相关, 项目, 专案, 本次, 本轮, 近期, 会话, 马上, 立即, 立刻, 仍然, \
         仍, 还, 尚, 需要, 建议, 推荐, 具体, 明确, 的, 事, 事情, 事项, 项, 工作, 任务, 内容, 功能, 清单, 列表, 计划, \
         规划, 方向, 顺序, 什么, 做什么, 怎么做, 先, 优先"),
    (Ahead, "下一, 接下来, 下次"),
    (Left, "后续, 剩余, 剩下, 未完成, 待办, 待完成"),
    (Work, "步, 步骤, 工作, 任务, 事项, 计划, 规划, 行动, 要做, 重点, 目标, 先做"),
    (Rank,
        "优先, 优先级, 高, 中, 低, 最高, 紧急, 立即, 马上, 短期, 中期, 长期, 可选, 必须, 然后, 之后, 其次, 未来, \
         依序"),
    (Counter, "优先级, 阶段, 步骤, 任务, 第, 步"),
    (Explains, "预期, 预计, 为什么, 示例, 原因"),
    (Finished, "已完成, 已解决, 已修复, 已实现, 已上线, 已合并, 已处理, 已做, 已经完成, 搞定"),
    (FinishedAlone, "完成"),
    (FinishedEnding, "已完成, 已解决, 已修复, 已实现, 已上线, 已合并, 完毕"),
    (FinishedOpening, "已完成, 已解决, 已修复, 已实现, 已经完成"),
    (BeforeFinished, "全部, 均, 都, 状态"),
    (AfterFinished, "于, 见"),
    (Unfinished, "但, 仍, 还, 尚未, 待, 剩, 部分, 改为, 下一步, 需"),
    (BanOpening, "不要, 不得, 不准, 不做, 禁止, 严禁, 切勿, 请勿, 勿, 别再, 别动, 千万不要, 无需, 不需要"),
    (BanEnding, "不要做, 不该做, 不能做, 不做, 不要动"),
    (Reminder, "不要忘, 勿忘"),
    (Nothing, "无, 暂无, 没有, 全部完成, 暂无待办"),
    (Waiting, "待确认, 等待"),
    (Past, "历史, 归档, 存档, 旧, 过时, 过期, 作废, 之前, 此前, 先前, 上一轮, 上次, 上一次, 日志"),
    (Update, "更新, 补充, 追加, 最新"),
    (Sitting, "会话, 轮"),
    (Generic,
        "交接, 移交, 交班, 文档, 文件, 说明, 记录, 笔记, 指南, 手册, 报告, 备忘, 总结, 摘要, 状态, 进度, 开发, 团队, \
         书, 单, 日期, 时间, 更新, 最后, 生成, 版本, 年, 月, 日, 第, 次, 轮, 上午, 下午, 晚"),
    (Background, "摘要, 执行摘要, 背景"),
    (Delivered, "已实现, 已上线, 已合并"),
    (AboutTheNote, "本文档, 本文件, 这份, 此文档"),
    (Branch, "分支, 当前分支"),
    (Commit, "提交"),
];
