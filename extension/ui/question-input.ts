import { Disposables, type Disposable } from '../../bridge/common/base/events';
import type { AskHistory } from '../asks/history';
import type { Answer } from '../window/interview';
import { registerCommands } from './editor';
import type { AnswerAction, QuestionRequest } from './question';
import { pickQuestion, QuestionBox, savedPrompts, type KnownQuestions } from './question-box';
import { QuestionEditors } from './question-editor';

/** Takes a question in the box, or in an editor when it has several lines. */
export class QuestionInput implements Disposable {
  private readonly box = new QuestionBox();
  private readonly editors = new QuestionEditors();
  private readonly owned = new Disposables(
    this.editors,
    registerCommands({
      sendQuestion: (argument) => this.editors.trigger('send', argument),
      chooseAnotherSession: (argument) => this.trigger('choose', argument),
      sendWhenDone: (argument) => this.trigger('sendWhenDone', argument),
      writeSeveralLines: () => this.box.trigger('newLine'),
      previousQuestion: () => this.box.step(-1),
      nextQuestion: () => this.box.step(1),
    }),
  );

  constructor(private readonly history: Pick<AskHistory, 'questions'>) {}

  async take(request: QuestionRequest): Promise<Answer> {
    const recall = (): KnownQuestions => ({ saved: savedPrompts(), recent: this.history.questions() });
    let { question } = request;
    while (!/[\r\n]/.test(question)) {
      const { action, question: typed } = await this.box.show({ ...request, question }, recall);
      if (action === 'recall') question = (await pickQuestion(request.title, recall())) ?? typed;
      else if (action === 'newLine' || action === 'enlarge') {
        question = action === 'newLine' && typed !== '' ? `${typed}\n` : typed;
        break;
      } else return { action, question: typed };
    }
    return this.editors.show({ ...request, question });
  }

  dispose(): void {
    this.owned.dispose();
  }

  private trigger(action: AnswerAction, argument: unknown): void {
    if (this.box.isOpen) this.box.trigger(action);
    else this.editors.trigger(action, argument);
  }
}
